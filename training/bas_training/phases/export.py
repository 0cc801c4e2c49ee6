"""The last phase: the networks as ONNX, normalisers included, and the manifest."""

import copy
import json
import logging
import warnings
from typing import Any

import numpy as np
import torch
from torch import nn

from bas_core.bundle import input_shape, write_bundle
from bas_core.methods import PHASES
from bas_core.providers import NETWORKS
from bas_training.networks import EstimatorNetwork, Networks, as_function
from bas_training.phases.phase import Phase
from bas_training.run_folder import RECORD

BUNDLE = "bundle"


def to_onnx(network: nn.Module, shape: tuple[int, ...]) -> bytes:
    """`shape` is that of one robot's input."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        program = torch.onnx.export(
            network.eval(),
            (torch.zeros(2, *shape),),
            input_names=["input"],
            output_names=["output"],
            dynamic_shapes=({0: torch.export.Dim("robots")},),
            opset_version=18,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    for element in (model.graph, *model.graph.node):
        del element.metadata_props[:]  # stack traces, with this computer's paths
    return model.SerializeToString()


def streamlined(network: nn.Module) -> nn.Module:
    """A copy whose first layer also normalises. For one robot, each operator less saves more than its arithmetic."""
    network = copy.deepcopy(network)
    if isinstance(network, EstimatorNetwork):
        _absorb(network.inputs, network.encoder[0])
        network.add_module("inputs", nn.Identity())
    elif isinstance(network, nn.Sequential):
        _absorb(network.pop(0), network[0])
    return network


@torch.no_grad()
def _absorb(normaliser: Any, layer: Any) -> None:
    repeats = layer.in_features // len(normaliser.centre)
    layer.weight /= normaliser.spread.repeat(repeats)
    layer.bias -= layer.weight @ normaliser.centre.repeat(repeats)


def _latent_bounds(networks: Networks) -> list[list[float]]:
    """The least and the most that the teacher makes of the physics' ranges."""
    low, high = networks.observer.spec.ranges.physics_bounds()
    physics = np.random.default_rng(0).uniform(low, high, (10_000, len(low)))
    return np.percentile(as_function(networks.encoder)(physics), (1, 99), axis=0).tolist()


def export(phase: Phase) -> None:
    settings, networks = phase.settings, phase.networks(*PHASES)
    if phase.rank > 0:
        return
    models = {
        name: to_onnx(streamlined(getattr(networks, name)), input_shape(networks.observer, name)) for name in NETWORKS
    }
    cost = {name: {"steps": done.steps, "seconds": round(done.seconds)} for name, done in phase.basis.items()}
    training = {"made_by": "bas train", "phases": cost} | json.loads((phase.folder / RECORD).read_bytes())
    if settings.parts.told == "latent":
        training["latent_bounds"] = _latent_bounds(networks)
    write_bundle(phase.folder / BUNDLE, models, settings.spec, settings.shield, training, settings.method)
    print(f"Wrote {phase.folder / BUNDLE}. Score it with: bas eval --models {phase.folder / BUNDLE}")
