"""When a search cannot start from the English model, although `train` would."""

from pathlib import Path

from kerasner.config.settings import TaggerConfig
from kerasner.training.startup import start_tensorflow
from kerasner.training.tagger.data import load_data
from kerasner.training.tagger.prepared import prepare
from kerasner.tuning.space import Space
from kerasner.tuning.state import STATE_FILE, Plan, SearchState


def obstacle_to_english(config: TaggerConfig, folder: Path, *, space: Space | None, plan: Plan) -> str:
    """Check whether a search can fine-tune the English model.

    Args:
        config: The search's fixed settings, as they would be with that model.
        folder: The search's folder, which may hold a search to resume.
        space: The ranges that the user gave, or None for the default space, which follows the starting model.
        plan: The plan, which may limit the model's size and cost.

    Returns:
        The reason why the search must train from scratch, or an empty string if there is none.
    """
    if (folder / STATE_FILE).exists() and SearchState.read(folder / STATE_FILE).is_from_earlier_release:
        return "this search was begun without it"
    if space and space.structural:
        return f"the space searches {', '.join(space.structural)}, which fine-tuning cannot change"
    if not (plan.max_bytes or plan.max_cost):
        return ""
    start_tensorflow(config.threads)
    from kerasner.training.tagger.trainer import initial_model
    from kerasner.tuning.costs import exported_costs

    prepared = prepare(config, load_data(config, with_test=False))
    costs = exported_costs(initial_model(config, prepared), config, prepared)
    if plan.max_bytes and costs.bytes > plan.max_bytes:
        return f"its size of {costs.bytes / 1e6:.1f} MB is over the limit"
    if plan.max_cost and costs.cost > plan.max_cost:
        return f"its cost of {costs.cost:.0f} is over the limit"
    return ""
