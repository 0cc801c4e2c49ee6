"""rsl_rl's PPO on one of our tasks, with left-right symmetry, L2 and weight clipping."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from rsl_rl.algorithms import PPO
from rsl_rl.models import MLPModel
from rsl_rl.storage import RolloutStorage
from tensordict import TensorDict
from torch import Tensor, nn
from torch.distributions import Normal

from bas_core.layout import Layout
from bas_training.checkpoint import Parts
from bas_training.descent import annealed
from bas_training.folded import Folded
from bas_training.networks import mlp, with_term
from bas_training.settings import Ppo
from bas_training.symmetry import keep_tied, tie_mlp
from bas_training.tasks.task import Task

_CPU = torch.device("cpu")


class Learner:
    def __init__(
        self,
        layouts: tuple[Layout, Layout],
        action: Layout,
        settings: Ppo,
        rank: int = 0,
        workers: int = 1,
        device: torch.device = _CPU,
    ) -> None:
        """`layouts` are the actor's and the critic's."""
        self._settings, self._rank, self._workers, self._device = settings, rank, workers, device
        actor, critic = mlp(layouts[0], settings.actor, action.size), mlp(layouts[1], settings.critic, 1)
        self._networks = {"policy": actor.to(device), "critic": critic.to(device)}
        ties = tie_mlp(actor, layouts[0], action) | tie_mlp(critic, layouts[1], None)
        runners: tuple[nn.Module, nn.Module] = actor, critic
        if device == _CPU:
            runners, ties = (Folded(actor, layouts[0], action), Folded(critic, layouts[1], None)), {}
        self.policy = runners[0]
        noise = {"class_name": "GaussianDistribution", "init_std": settings.initial_std, "std_type": "log"}
        self.actor, self.critic = self._wrap("actor", runners[0], noise), self._wrap("critic", runners[1], None)
        rest = [*self.actor.distribution.parameters(), *critic.parameters()]
        groups: list[dict[str, Any]] = [{"params": actor.parameters(), "weight_decay": settings.l2}, {"params": rest}]
        self.optimizer = torch.optim.Adam(groups, settings.learning_rate, fused=True)
        order = action.mirror_order()
        keep_tied(self.optimizer, ties | {self.actor.distribution.log_std_param: lambda x: x[order]})
        self.optimizer.register_step_post_hook(self._clip_weights)

    @property
    def parts(self) -> Parts:
        """What a checkpoint must hold."""
        return {**self._networks, "noise": self.actor.distribution, "optimizer": self.optimizer}

    def attach(self, task: Task) -> None:
        settings, self._task = self._settings, task
        self._observation = self._observe()
        self._ppo = PPO(
            self.actor,
            self.critic,
            RolloutStorage(
                "rl", task.count, settings.horizon, self._observation, [task.observer.action.size], str(self._device)
            ),
            num_learning_epochs=settings.epochs,
            num_mini_batches=settings.minibatches,
            gamma=settings.gamma,
            lam=settings.gae_lambda,
            schedule="fixed",
            device=str(self._device),
            use_clipped_value_loss=False,
            multi_gpu_cfg={"global_rank": self._rank, "world_size": self._workers} if self._workers > 1 else None,
        )
        self._ppo.optimizer = self.optimizer

    def iterate(self) -> tuple[int, dict[str, float]]:
        self.collect()
        return self.update()

    def collect(self, each_tick: Callable[[], None] = lambda: None) -> None:
        settings, task, ppo = self._settings, self._task, self._ppo
        with torch.no_grad():
            for _ in range(settings.horizon):
                each_tick()
                step = task.step(ppo.act(self._observation).cpu().numpy())
                self._observation = self._observe()
                outcomes = step.reward.astype(np.float32), step.failed | step.timed_out, step.timed_out
                reward, ended, timed_out = (torch.from_numpy(it).to(self._device) for it in outcomes)
                ppo.process_env_step(self._observation, reward, ended, {"time_outs": timed_out})
            ppo.compute_returns(self._observation)

    def surrogate(self, rows: Tensor, name: str, term: Tensor) -> Tensor:
        """PPO's loss on these steps of the rollout, had that been the term's value. It trains what made the term."""
        kept = self._ppo.storage
        inputs, actions, old, advantages = (
            it.flatten(0, 1)[rows.to(self._device)]
            for it in (kept.observations["actor"], kept.actions, kept.actions_log_prob, kept.advantages)
        )
        mean = self._networks["policy"](with_term(inputs, self._task.actor_layout, name, term))
        chances = Normal(mean, self.actor.distribution.log_std_param.detach().exp(), validate_args=False)
        ratio, clip = (chances.log_prob(actions).sum(1, keepdim=True) - old).exp(), self._ppo.clip_param
        return -torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages).mean().cpu()

    def update(self) -> tuple[int, dict[str, float]]:
        """Learn from the rollout. Returns the robot-steps of all workers, and figures to log."""
        settings, task, ppo = self._settings, self._task, self._ppo
        share = annealed(task.ramp(settings.steps), settings.anneal_from)
        ppo.entropy_coef = share * settings.entropy
        for group in self.optimizer.param_groups:
            group["lr"] = share * settings.learning_rate
        losses, figures = ppo.update()
        steps = settings.horizon * task.count * self._workers
        task.steps_done += steps
        return steps, task.statistics() | {
            "ppo/value_loss": losses["value"],
            "ppo/surrogate_loss": losses["surrogate"],
            "ppo/noise": figures["Model/mean_policy_std"],
        }

    def _observe(self) -> TensorDict:
        actor, critic = map(torch.from_numpy, self._task.observe())
        return TensorDict({"actor": actor, "critic": critic}, [len(actor)], self._device)

    @torch.no_grad()
    def _clip_weights(self, *_: Any) -> None:
        """Bounded weights keep the policy, and so the value, Lipschitz in the physics (the paper's Theorem 1)."""
        for parameter in self.policy.parameters():
            parameter.clamp_(-self._settings.weight_clip, self._settings.weight_clip)

    def _wrap(self, name: str, network: nn.Module, distribution: dict[str, Any] | None) -> MLPModel:
        """rsl_rl's model around our network, which normalises its own input."""
        example = TensorDict({name: torch.zeros(1, 1)}, [1])
        model = MLPModel(example, {name: [name]}, name, 12, hidden_dims=[1], distribution_cfg=distribution)
        model.mlp = network
        model.get_latent = lambda observations, *_: observations[name]  # rsl_rl would copy it
        return model.to(self._device)
