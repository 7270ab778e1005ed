#!/usr/bin/env python3
"""Gray-Scott in JAX, on the case of `dynascope bench reaction`. Prints cell updates per second.

Usage: gray_scott_jax.py DIMENSIONS SIDE
"""

import os
import statistics
import sys
import time

# The benchmark that starts this holds memory on the same GPU.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

try:
    import jax
    import jax.numpy as jnp
except ImportError:
    sys.exit("JAX is not installed")

STEPS = 200
FEED, KILL, U_DIFFUSION, V_DIFFUSION = 0.037, 0.06, 0.12, 0.06

State = tuple[jax.Array, jax.Array]


def laplacian(field: jax.Array) -> jax.Array:
    neighbours = sum(jnp.roll(field, way, axis) for axis in range(field.ndim) for way in (-1, 1))
    return neighbours - 2 * field.ndim * field


def step(_: int, state: State) -> State:
    u, v = state
    reaction = u * v * v
    return (
        u + U_DIFFUSION * laplacian(u) - reaction + FEED * (1 - u),
        v + V_DIFFUSION * laplacian(v) + reaction - (FEED + KILL) * v,
    )


@jax.jit
def advance(state: State) -> State:
    # With two steps in the loop's body, the buffers swap and are not copied.
    return jax.lax.fori_loop(0, STEPS, step, state, unroll=2)


def main() -> None:
    dimensions, side = int(sys.argv[1]), int(sys.argv[2])
    if jax.default_backend() != "gpu":
        sys.exit("JAX has no GPU")
    seeds = 0.25 * (jax.random.uniform(jax.random.key(1), (side // 8,) * dimensions) < 0.3)
    for axis in range(dimensions):
        seeds = jnp.repeat(seeds, 8, axis)
    v = seeds + 0.01 * jax.random.uniform(jax.random.key(2), seeds.shape)
    state = jax.block_until_ready(advance((1 - 2 * v, v)))
    seconds = []
    for _ in range(7):
        start = time.perf_counter()
        state = jax.block_until_ready(advance(state))
        seconds.append(time.perf_counter() - start)
    if not jnp.isfinite(state[1]).all():
        sys.exit("the run diverged")
    print(STEPS * side**dimensions / statistics.median(seconds))


if __name__ == "__main__":
    main()
