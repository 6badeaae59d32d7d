"""The analysis as sentences for a methods section, filled from what was really done."""

from explainee.analysis.attrition import LEFT_BECAUSE
from explainee.analysis.model import COVARIATE_METHOD
from explainee.perception.columns import ORDER, SENTENCE, WORKER
from explainee.perception.results import Results
from explainee.stats.frame import groupings
from explainee.wording import counted, listed


def methods(fit: Results) -> list[str]:
    family = "Each display's covariates are" if fit.frame.conditions else "The covariates are"
    sentences = [*_data(fit), COVARIATE_METHOD, f"{family} one family for Holm's adjustment."]
    return [*sentences, *_model(fit), *_inference(fit)] if fit.is_reported else sentences


def _data(fit: Results) -> list[str]:
    total = counted(len(fit.ratings.table), "rating")
    removed, unused = [], []
    for exclusion in fit.exclusions:
        if exclusion.subject in LEFT_BECAUSE:
            # Others left before their first rating, and the sample's paragraph counts them all.
            removed.append(f"{exclusion.ratings:,} from those who {exclusion.subject}")
        elif exclusion.participants:
            people = counted(exclusion.participants, "participant")
            removed.append(f"{exclusion.ratings:,} from {people} ({exclusion.subject})")
        elif exclusion.ratings:
            removed.append(f"{exclusion.ratings:,} {exclusion.subject}")
        else:
            unused.append(exclusion.subject)
    nothing = [f"There were no ratings {listed(unused, 'or')}."] if unused else []
    return [
        f"Of {total}, we excluded {listed(removed) if removed else 'none'}.",
        *nothing,
        f"That left {counted(len(fit.frame.rows), 'rating')} for the covariates and the paper's model.",
    ]


def _model(fit: Results) -> list[str]:
    terms = fit.frame.terms
    displays = [fit.specification.condition_label(key) for key in fit.frame.conditions]

    def names(*kinds: str) -> list[str]:
        found = (term.covariates[0] for term in terms if term.kind in kinds and len(term.covariates) == 1)
        return [
            fit.specification.label(name)
            for name in dict.fromkeys(found)
            if name not in (WORKER, SENTENCE, ORDER)
        ]

    pairs = len(fit.frame.interactions)
    parts = [
        names("smooth") and f"thin-plate regression splines of {listed(names('smooth'))}",
        pairs and f"{counted(pairs, 'tensor-product interaction')} between pairs of them",
        names("factor", "linear") and f"parametric terms for {listed(names('factor', 'linear'))}",
    ]
    for size, kind in ((1, "intercepts"), (2, "saliency slopes")):
        groups = (
            term.covariates[-1] for term in terms if term.kind == "random" and len(term.covariates) == size
        )
        if found := [fit.specification.label(name) for name in dict.fromkeys(groups)]:
            parts.append(f"random {kind} for {listed(found)}")
    sentences = [
        "Following Schuff et al. (2022), we also fitted an ordinal generalized additive mixed model with a "
        f"cumulative logit link and {len(fit.frame.scale_points)} categories.",
        f"It had {'; '.join(str(part) for part in parts if part)}.",
    ]
    if displays:
        has_words = any(term.covariates[0] in groupings(fit.specification) for term in terms)
        shared = "participants, sentences and words" if has_words else "participants and sentences"
        sentences.append(
            f"Every smooth and random effect, except those of {shared}, was estimated for "
            f"each display ({listed(displays)}), the first being the reference."
        )
    return sentences


def _inference(fit: Results) -> list[str]:
    how = "fast REML on discretized covariates" if fit.engine == "mgcv" else "REML from several starts"
    seed = "" if fit.engine == "mgcv" else f", with the seed {fit.options.seed}"
    sentences = [
        f"Smoothness was chosen by {how}, with a second penalty that can shrink a term to zero, using "
        f"{fit.engine_name()}{seed}.",
    ]
    if fit.options.model_tests:
        sentences.append(
            "The model's terms were tested at the 5% level, and we also report p-values adjusted by Holm's "
            f"method over all {counted(len(fit.frame.terms), 'term')}. These hold only for the participants "
            "at hand."
        )
    if fit.options.model_tests and fit.engine == "builtin":
        sentences.append(
            "Each smooth's p-value, from Wood's (2013) random-effect test with the other smooths taken as "
            "random, was first Šidák-adjusted for its number of smoothing parameters."
        )
    if not fit.estimate.converged:
        sentences.append("The fit did not converge.")
    if fit.checks.stability:
        sentences.append(fit.checks.stability.describe())
    if sensitivity := fit.checks.sensitivity:
        sentences.append(
            f"Including the excluded participants changed {len(sensitivity.changed)} of the "
            f"{counted(len(sensitivity.pairs), 'result')} on single covariates."
        )
    if fit.checks.validation:
        sentences.append(fit.checks.validation.describe())
    return sentences
