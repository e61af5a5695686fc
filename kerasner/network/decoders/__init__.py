"""Decoders score every tag for every token, and find the best legal sequence of tags with the Viterbi algorithm.

All are linear-chain CRFs over BIOES tags. They differ in which transition scores they learn.
"""

from kerasner.network.decoders.base import Decoder, DecoderSettings
from kerasner.network.decoders.full import FullTransitionsDecoder
from kerasner.network.decoders.linear import NoTransitionsDecoder, SharedTransitionsDecoder

__all__ = ["DECODERS", "DecoderSettings", "decoder_for"]

DECODERS: dict[bool | str, type[Decoder]] = {
    False: NoTransitionsDecoder,
    "shared": SharedTransitionsDecoder,
    True: FullTransitionsDecoder,
}
"""The kinds, by the value of the setting `transitions`."""


def decoder_for(settings: DecoderSettings, heads: int) -> Decoder:
    """Give the decoder that `settings` choose, with as many output layers as `heads` says."""
    return DECODERS[settings.transitions](settings, heads)
