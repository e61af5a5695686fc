"""How far an F1 on a small dev set can be trusted. Importing this does not import TensorFlow."""

LARGE_ENTITY_COUNT = 200
"""With fewer entities than this, small differences in dev F1 are luck."""


def dev_set_noise(score: float, entities: int) -> float:
    """Estimate how much of a difference in F1 may be the luck of a small dev set.

    Args:
        score: An F1 on the dev set, from 0 to 1.
        entities: The number of labelled entities in the dev set.

    Returns:
        Two binomial standard errors of that F1, or 0 with `LARGE_ENTITY_COUNT` entities or more.
    """
    return 0.0 if entities >= LARGE_ENTITY_COUNT else 2 * (score * (1 - score) / max(entities, 1)) ** 0.5
