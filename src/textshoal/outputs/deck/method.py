"""What the deck says of how its figures were made."""

from textshoal.findings.sentences import quoted
from textshoal.outputs.results import Delivery, Results
from textshoal.study.carrying import ASSUMPTION
from textshoal.version import VERSION


def method_points(delivery: Delivery) -> list[str]:
    corpus, study = delivery.corpus, delivery.results[0].study
    layout, variables = corpus.layout, corpus.layout.variables
    weights = f", weighted by {quoted(layout.weight)}" if layout.weight else ", unweighted"
    points = [f"The source is {quoted(delivery.title)}: {corpus.n_rows:,} rows{weights}."]
    how_many = (
        "every theme that it raises, so shares can add up to more than 100%" if study.model.multi else "one theme"
    )
    points.append(f"textshoal {VERSION} gave each text {how_many}. A net counts a text once.")

    by_trust: dict[str, list[str]] = {}
    for results in delivery.results:
        by_trust.setdefault(_trust(results), []).append(quoted(results.corpus.layout.text[0][:40]))
    points += [f"{', '.join(names)}: {trust}" if len(by_trust) > 1 else trust for trust, names in by_trust.items()]
    if variables.sentiment:
        points.append("Tone is judged from the words that earned each theme. It misses irony.")
    if variables.by or variables.wave or variables.date:
        points.append(
            "A rise, a fall or a difference is named only if a G test finds it beyond chance, allowing for the number "
            "of themes, segments and questions. Intervals are of 90%, and waves are taken as independent samples."
        )
    return points


def _trust(results: Results) -> str:
    study = results.in_hand
    decisions = study.model.decisions
    if not study.estimates:
        trust = "No random sample has checked the model's coding of these texts, so the counts have no intervals."
    elif study.estimates.is_carried:
        trust = f"{ASSUMPTION} {study.check.verdict if study.check else 'That has not been checked.'}"
    else:
        trust = f"A person coded {len(decisions.sample):,} random rows, which give the counts intervals in the tables."
    if decisions.used_llm_labels:
        trust += f" A language model coded {len(decisions.llm_label_by_key):,} of the texts that taught it."
    return trust
