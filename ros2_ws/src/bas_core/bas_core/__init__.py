"""The Go1's figures, observation layouts, ray geometry and the model bundle, with no ROS."""
