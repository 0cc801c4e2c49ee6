"""The phases of training, in the order that `bas_training.run` takes them."""
