"""Whether a passage entails a claim, as a local model of the extra `neural` sees it."""

from collections.abc import Sequence

from tieout.errors import TieoutError
from tieout.models.neural import NeuralSettings, cross_encoder


def entailments(questions: Sequence[tuple[str, str]]) -> list[float]:
    """For each passage and claim, the chance that the one entails the other."""
    name = NeuralSettings().entailment_model
    model = cross_encoder(name).float()  # Some are stored at half precision, which is many times slower on a CPU.
    labels = {str(label).lower(): index for index, label in model.model.config.id2label.items()}
    if "entailment" not in labels:
        raise TieoutError(f"{name} has no label “entailment”. Set TIEOUT_ENTAILMENT_MODEL to a model trained for NLI.")
    chances = model.predict(questions, apply_softmax=True, batch_size=8, show_progress_bar=False) if questions else []
    return [float(row[labels["entailment"]]) for row in chances]
