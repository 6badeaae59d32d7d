"""From spaCy's dependency labels to those of Universal Dependencies.

spaCy's schemes make prepositions, copulas and (in German) auxiliaries the heads of their phrases, where
Universal Dependencies hangs them under the content word. So beside renaming, some pairs swap roles.
Where a label has no counterpart, it is kept as spaCy gives it.
"""

from typing import Any

_ENGLISH = {
    "acomp": "xcomp",
    "agent": "case",
    "attr": "nsubj",
    "auxpass": "aux:pass",
    "csubjpass": "csubj:pass",
    "dative": "iobj",
    "dobj": "obj",
    "intj": "discourse",
    "neg": "advmod",
    "nmod": "compound",
    "npadvmod": "obl:npmod",
    "nsubjpass": "nsubj:pass",
    "oprd": "xcomp",
    "pcomp": "advcl",
    "poss": "nmod:poss",
    "preconj": "cc:preconj",
    "predet": "det:predet",
    "prep": "case",
    "prt": "compound:prt",
    "quantmod": "advmod",
    "relcl": "acl:relcl",
}

_GERMAN = {
    "ac": "case",
    "adc": "compound",
    "ag": "nmod",
    "ams": "obl",
    "app": "appos",
    "avc": "fixed",
    "cd": "cc",
    "cj": "conj",
    "cm": "case",
    "cp": "mark",
    "da": "iobj",
    "dm": "discourse",
    "ep": "expl",
    "ju": "cc",
    "mnr": "advmod",
    "ng": "advmod",
    "nmc": "compound",
    "oa": "obj",
    "oa2": "obj",
    "og": "obj",
    "op": "obl",
    "par": "parataxis",
    "pd": "xcomp",
    "ph": "expl",
    "pm": "mark",
    "pnc": "flat:name",
    "rc": "acl:relcl",
    "re": "ccomp",
    "rs": "ccomp",
    "sb": "nsubj",
    "sp": "nsubj",
    "svp": "compound:prt",
    "uc": "flat",
    "vo": "vocative",
}

_NOMINAL = ("NOUN", "PROPN", "PRON", "NUM")
_VERBAL = ("VERB", "AUX")


def universal_relations(document: Any, language: str) -> list[str]:
    rename, promoted = (_english, _english_content) if language == "en" else (_german, _german_content)
    relations = ["root" if word.dep_.upper() == "ROOT" else rename(word) for word in document]
    # From the top down, so that a role passes along a chain such as "wird gemacht worden sein".
    for word in sorted(document, key=lambda word: sum(1 for _ in word.ancestors)):
        if swap := promoted(word):
            content, role = swap
            relations[content.i], relations[word.i] = relations[word.i], role
    return relations


def _child(word: Any, *labels: str) -> Any:
    return next((child for child in word.children if child.dep_ in labels), None)


def _prepositional(preposition: Any) -> str:
    return "nmod" if preposition.head.pos_ in _NOMINAL else "obl"


def _english(word: Any) -> str:
    if word.dep_ == "pobj":
        return _prepositional(word.head)
    if word.tag_ == "TO" or (word.dep_ == "prep" and _child(word, "pcomp")):
        return "mark"
    if word.dep_ == "dative" and word.pos_ == "ADP":
        return "case"
    return _ENGLISH.get(word.dep_, word.dep_)


def _english_content(word: Any) -> tuple[Any, str] | None:
    if word.lemma_ == "be" and not _child(word, "expl") and (predicate := _child(word, "acomp", "attr")):
        return predicate, "cop"
    return None


def _german(word: Any) -> str:
    if word.pos_ == "ADP" and word.dep_ != "svp":
        return "case"
    if word.dep_ == "nk":
        return _german_noun_phrase_part(word)
    # Here cc is what something is compared with, and no conjunction.
    if word.dep_ in ("mo", "cc"):
        return "advcl" if word.pos_ in _VERBAL else "obl" if word.pos_ in _NOMINAL else "advmod"
    if word.dep_ == "oc":
        return "ccomp" if word.tag_.endswith("FIN") else "xcomp"
    return _GERMAN.get(word.dep_, word.dep_)


def _german_noun_phrase_part(word: Any) -> str:
    if word.tag_ == "PPOSAT":
        return "nmod:poss"
    if modifier := {"DET": "det", "ADJ": "amod", "ADV": "advmod"}.get(word.pos_):
        return modifier
    if word.head.pos_ == "ADP":
        return _prepositional(word.head)
    return "nummod" if word.pos_ == "NUM" else "appos"


def _german_content(word: Any) -> tuple[Any, str] | None:
    if word.lemma_ == "sein" and (predicate := _child(word, "pd")):
        return predicate, "cop"
    if word.tag_.startswith(("VA", "VM")) and (verb := _child(word, "oc")) and not verb.tag_.endswith("FIN"):
        return verb, "aux:pass" if word.lemma_ == "werden" and verb.tag_.endswith("PP") else "aux"
    return None
