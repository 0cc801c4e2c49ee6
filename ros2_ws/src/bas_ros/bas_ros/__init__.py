"""Small rclpy helpers that the nodes share."""
