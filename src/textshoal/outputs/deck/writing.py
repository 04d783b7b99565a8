"""From a delivery to deck.pptx. python-pptx is imported only when a deck is asked for."""

from importlib.util import find_spec
from pathlib import Path

from textshoal.errors import missing_extra
from textshoal.outputs.results import Delivery
from textshoal.tables.lengths import clipped


def check_template(path: Path | None) -> None:
    """Raise an error if no deck could be made from this template, or from ours."""
    if find_spec("pptx") is None:
        raise missing_extra("A deck", "deck")
    from textshoal.outputs.deck.template import opened

    if path:
        opened(path)


def write_deck(path: Path, delivery: Delivery, template: Path | None) -> None:
    check_template(None)
    from textshoal.outputs.deck import drawing
    from textshoal.outputs.deck.content import slides_of
    from textshoal.outputs.deck.template import opened
    from textshoal.outputs.deck.text_boxes import plain

    deck, title = opened(template), f"Themes in {clipped(delivery.title, 100)}"
    about = f"{delivery.corpus.n_rows:,} rows"
    if len(delivery.results) > 1:
        about += f" · {len(delivery.results)} open questions"
    drawing.draw_cover(deck, title, about)
    for slide in slides_of(delivery):
        drawing.draw(deck, slide)
    properties = deck.core_properties
    properties.title = plain(title)
    properties.author = properties.last_modified_by = properties.comments = ""
    deck.save(str(path))
