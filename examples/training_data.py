"""Makes pairs of states, 20 time units apart, and trains a small network in PyTorch to leap from one to the other.

On a GPU the fields never leave it. With --quick there are fewer and smaller pairs.
"""

import sys

import torch

import dynascope as ds


def state_of(run: ds.Run) -> torch.Tensor:
    return torch.stack([torch.from_dlpack(run.fields[name]) for name in ("u", "v")])


def main() -> None:
    quick = "--quick" in sys.argv
    side = 32 if quick else 256
    before, after = [], []
    for seed in range(2 if quick else 16):
        run = ds.Run("reaction/gray-scott", {"resolution": side, "size": [side] * 3}, seed=seed)
        for _ in range(8):
            before.append(state_of(run.advance(until=run.time + 80)))
            after.append(state_of(run.advance(until=run.time + 20)))
    inputs, changes = torch.stack(before), torch.stack(after) - torch.stack(before)

    torch.manual_seed(0)
    first = torch.nn.Conv2d(2, 16, 5, padding=2, padding_mode="circular")
    network = torch.nn.Sequential(first, torch.nn.GELU(), torch.nn.Conv2d(16, 2, 1)).to(inputs.device)
    optimiser = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(150):
        loss = torch.nn.functional.mse_loss(network(inputs - 0.5), changes / changes.std())
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    print(f"{len(inputs)} pairs on {inputs.device}. The share of the change left unexplained = {loss.item():.3f}")


if __name__ == "__main__":
    main()
