# Four pillars to weave through. The robot sets off with 8 kg on its back, and loses it after 1.5 s.
goals: [[7.0, 0.0]]
physics: {payload: 8, friction: 0.8, com: [0, 0, 0.08], force: [0, 0]}
obstacles:
  - {shape: cylinder, at: [2.0, 0.2], radius: 0.4}
  - {shape: cylinder, at: [3.8, -0.9], radius: 0.4}
  - {shape: cylinder, at: [3.9, 1.3], radius: 0.4}
  - {shape: cylinder, at: [5.5, 0.1], radius: 0.4}
events:
  - {time: 1.5, payload: 0}
