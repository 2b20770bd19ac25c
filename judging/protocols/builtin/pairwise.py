"""Pairwise comparison: a ranking of two, under the name by which organizers look for it."""

from django import forms
from django.utils.translation import gettext_lazy

from judging.protocols.builtin.ranking import Ranking, RankingSettings
from judging.protocols.plan import Trial
from judging.protocols.scope import Scope


class PairwiseSettings(RankingSettings):
    size = None  # type: ignore[assignment]
    ties = forms.BooleanField(  # type: ignore[assignment]
        initial=True,
        required=False,
        label=gettext_lazy("Judges may call a tie"),
        help_text=gettext_lazy("Identical texts may always tie."),
    )


class Pairwise(Ranking):
    key = "pairwise"
    label = gettext_lazy("Pairwise comparison")
    description = gettext_lazy(
        "Judges read a source and choose the better of two summaries or translations. "
        "The results include Bradley–Terry scores."
    )
    settings_form = PairwiseSettings
    template = "judging/protocols/ranking.html"
    analysis = "ranking"
    fixed_counts = {"size": 2}

    def trials(self, scope: Scope) -> list[Trial]:
        scope.settings["size"] = 2
        return super().trials(scope)


PROTOCOL = Pairwise()
