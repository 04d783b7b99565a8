"""How a fitted model shows itself in a notebook."""

from html import escape

from textshoal.themes.results import Cluster

MOST_ROWS = 50


def cluster_table(clusters: list[Cluster], multi_base: float | None) -> str:
    largest = sorted(clusters, key=lambda cluster: (cluster.suggested, cluster.mixed, -cluster.size))[:MOST_ROWS]
    rows = [("cluster", "name", "size", "share", "keywords", "example")]
    for one in largest:
        example = "".join(one.examples[:1])[:160]
        name = f"(mixed) {one.name}" if one.mixed else one.name
        if one.suggested:
            name = f"(suggested) {name}"
        rows.append((str(one.cluster), name, f"{one.size:,}", f"{one.share:.1%}", ", ".join(one.keywords), example))
    body = "".join(
        "<tr>" + "".join(f'<{tag} dir="auto" style="text-align:start">{escape(cell)}</{tag}>' for cell in row) + "</tr>"
        for tag, row in zip(["th"] + ["td"] * len(largest), rows, strict=True)
    )
    shown = f", the largest {MOST_ROWS} shown" if len(clusters) > MOST_ROWS else ""
    if multi_base is not None:
        shown += f"; a text can have several, so shares, of {multi_base:,.0f} texts, can add up to more than 100%"
    # The classes stop MathJax from reading the text between two dollar signs as a formula.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore"><caption>{len(clusters)} clusters{shown}</caption>{body}</table>'
    )
