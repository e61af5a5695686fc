"""Viterbi and forward-backward inside the graph, with the boundary state of `kerasner.layers.chain`.

An entity's probability is the product of its tokens' scores: a token that goes on with an entity has
P(tag | previous tag), and any other token has P(tag). The batch is the last axis in the loops, so that
each operation runs along whole rows.
"""

import onnx.parser

from kerasner.export.graph import Graph

_TEXT = """
decoder (float[S, B, K] emissions, int32[B] lengths, float[N, N] moves) => (int32[B, S] tags, float[B, S] scores)
<
    int64[1] axis0 = {0}, int64[1] axis1 = {1}, int64[1] axis2 = {2}, int64[1] last = {-1},
    int64[1] far_back = {-9223372036854775807}, int64[6] one_more_step = {0, 0, 0, 1, 0, 0},
    int64[2] column = {-1, 1},
    int64 minus_one = {-1}, int64 zero = {0}, int64 one = {1}, int64 two = {2}, int64 four = {4},
    float never = {-1e9}, float smallest = {1e-15}, float unit = {1}
>
{
    # Scores (steps + 1, tags + 1, batch). Past a sentence's end only the boundary is possible.
    by_tag = Transpose <perm = [0, 2, 1]> (emissions)
    longer = Pad (by_tag, one_more_step)
    size = Shape <start = 0, end = 1> (longer)
    count = Squeeze (size)
    range = Range (zero, count, one)
    steps = Reshape (range, column)
    lengths64 = Cast <to = 7> (lengths)
    real2 = Less (steps, lengths64)
    real3 = Unsqueeze (real2, axis1)
    real = Cast <to = 1> (real3)
    past = Sub (unit, real)
    no_tag = Mul (past, never)
    no_boundary = Mul (real, never)
    tag_scores = Add (longer, no_tag)
    all_scores = Concat <axis = 1> (tag_scores, no_boundary)
    peaks = ReduceMax <axes = [1]> (all_scores)
    shifted = Sub (all_scores, peaks)

    # The same as odds, kept off zero so that some legal path always has weight.
    floor = Log (smallest)
    bounded = Max (shifted, floor)
    all_odds = Exp (bounded)
    tag_odds = Slice (all_odds, axis0, last, axis1)
    real_odds = Mul (tag_odds, real)
    odds = Concat <axis = 1> (real_odds, past)
    odds_back = Slice (odds, last, far_back, axis0, last)
    odds_a = Unsqueeze (odds, axis1)
    odds_b = Unsqueeze (odds_back, axis1)
    both_odds = Concat <axis = 1> (odds_a, odds_b)

    links = Exp (moves)
    links_in = Transpose (links)
    links_a = Unsqueeze (links_in, axis0)
    links_b = Unsqueeze (links, axis0)
    both_links = Concat <axis = 0> (links_a, links_b)
    moves_in = Transpose (moves)

    # Past the last step everything is at the boundary, which is also where sentences start.
    final = Slice (odds_back, axis0, axis1, axis0)
    both_ends = Concat <axis = 0> (final, final)
    at_boundary = Gather (shifted, minus_one)

    # A copy of the moves for each sentence, so that adding scores to them takes few and long strides.
    moves3 = Unsqueeze (moves_in, axis2)
    batch = Shape (lengths)
    all_moves = Expand (moves3, batch)

    last_best, last_shares, entering, messages = Scan (at_boundary, both_ends, shifted, both_odds) <
        num_scan_inputs = 2,
        body = forward (before, shares_before, step, step_odds) => (now, shares, chosen, arriving) {
            options = Add (all_moves, before)
            chosen = ReduceMax <axes = [1], keepdims = 0> (options)
            now = Add (chosen, step)
            arriving = MatMul (both_links, shares_before)
            weighed = Mul (arriving, step_odds)
            shares = LpNormalization <axis = 1, p = 1> (weighed)
        }
    >

    best = Add (entering, shifted)
    best_rows = Transpose <perm = [0, 2, 1]> (best)
    real_best = Slice (best_rows, axis0, last, axis0)
    boundary = ArgMax <axis = 0, keepdims = 0> (at_boundary)
    first_tag, path = Scan (boundary, real_best) <
        num_scan_inputs = 1, scan_input_directions = [1], scan_output_directions = [1],
        body = back (after, here) => (tag, tag_copy) {
            into = Gather (moves_in, after)
            totals = Add (here, into)
            tag = ArgMax <axis = 1, keepdims = 0> (totals)
            tag_copy = Identity (tag)
        }
    >

    # P(tag), from the messages that reach each step from both sides.
    from_left = Gather <axis = 1> (messages, zero)
    from_right_back = Gather <axis = 1> (messages, one)
    from_right = Slice (from_right_back, last, far_back, axis0, last)
    ahead = Mul (odds, from_right)
    joint = Mul (from_left, ahead)
    norms = ReduceSum (joint, axis1)
    path3 = Unsqueeze (path, axis1)
    own_joint = GatherElements <axis = 1> (joint, path3)
    real_norms = Slice (norms, axis0, last, axis0)
    marginal = Div (own_joint, real_norms)

    # P(tag | previous tag). The first step's value is never used.
    first = Slice (path3, axis0, axis1, axis0)
    earlier = Slice (path3, axis0, last, axis0)
    previous = Concat <axis = 0> (first, earlier)
    reach = MatMul (links, ahead)
    own_reach = GatherElements <axis = 1> (reach, previous)
    own_ahead = GatherElements <axis = 1> (ahead, path3)
    states = Shape <start = 0, end = 1> (moves)
    row = Mul (previous, states)
    cell = Add (row, path3)
    flat_links = Reshape (links, last)
    link = Gather (flat_links, cell)
    onward = Mul (link, own_ahead)
    follow = Div (onward, own_reach)

    # Tags are O, then B, I, E and S for each label. The boundary becomes O.
    role = Mod (path3, four)
    goes_on = GreaterOrEqual (role, two)
    by_step = Where (goes_on, follow, marginal)
    by_step2 = Squeeze (by_step, axis1)
    scores = Transpose (by_step2)
    tag_count = Sub (states, one)
    plain = Mod (path, tag_count)
    by_sentence = Transpose (plain)
    tags = Cast <to = 6> (by_sentence)
}
"""


def decode(graph: Graph, emissions: str, lengths: str, moves: str) -> list[str]:
    """From emissions (steps, batch, tags) to tags and scores, both (batch, steps)."""
    return graph.inline(
        onnx.parser.parse_graph(_TEXT), {"emissions": emissions, "lengths": lengths, "moves": moves}
    )
