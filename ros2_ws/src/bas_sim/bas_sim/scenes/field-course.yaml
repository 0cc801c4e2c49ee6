# The `field` suite's course: down a 2 m corridor past three boxes, round its corner, and home again.
goals: [[4.0, 3.2], [0, 0]]
time_limit: 24
physics: {payload: 0, friction: 0.8, com: [0, 0, 0], force: [0, 0]}
obstacles:
  # the outer walls, then the inner ones
  - {shape: box, at: [1.75, -1.05], size: [6.7, 0.1]}
  - {shape: box, at: [5.05, 1.8], size: [0.1, 5.8]}
  - {shape: box, at: [0.7, 1.05], size: [4.6, 0.1]}
  - {shape: box, at: [2.95, 2.85], size: [0.1, 3.7]}
  # the boxes
  - {shape: box, at: [1.5, 0.6], size: [0.5, 0.5], height: 0.5}
  - {shape: box, at: [3.0, -0.65], size: [0.5, 0.5], height: 0.5}
  - {shape: box, at: [4.65, 1.6], size: [0.5, 0.5], height: 0.5}
