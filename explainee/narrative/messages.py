"""What there is to say, before it is ordered and worded."""

import re
from dataclasses import dataclass
from functools import lru_cache

from explainee.narrative.glossary import Glossary, as_aside
from explainee.narrative.key_features import KeyFeature
from explainee.narrative.roles import Role

MAX_CANDIDATES_PER_FEATURE = 3


@dataclass(frozen=True)
class Entity:
    type: str
    name: str


PREDICTED, RIVAL = Entity("outcome", "predicted"), Entity("outcome", "rival")


@dataclass(frozen=True)
class Message:
    """The prediction (no features), a core message (a role) or a secondary one (a definition)."""

    entities: frozenset[Entity]
    keys: tuple[KeyFeature, ...] = ()
    role: Role | None = None
    definition: str = ""
    """The words that stand in brackets after the feature."""
    source: str = ""

    @property
    def types(self) -> frozenset[str]:
        return frozenset(entity.type for entity in self.entities)

    @property
    def strength(self) -> float:
        return sum(key.strength for key in self.keys)

    def shares_feature(self, other: "Message") -> bool:
        return any(key.feature == their.feature for key in self.keys for their in other.keys)


PREDICTION = Message(frozenset({PREDICTED}))


def jaccard(first: frozenset, second: frozenset) -> float:
    return len(first & second) / len(first | second)


def core_messages(keys: list[KeyFeature], glossary: Glossary) -> list[Message]:
    return [
        Message(frozenset({_entity(key, glossary), _outcome(key.role)}), (key,), key.role) for key in keys
    ]


def secondary_messages(keys: list[KeyFeature], glossary: Glossary) -> list[Message]:
    """Definitions of the key features. Their entities include other key features and proper names."""
    messages = []
    for key in keys:
        for text, source in glossary.definitions(key.feature)[:MAX_CANDIDATES_PER_FEATURE]:
            if not (aside := as_aside(text, key.name)):
                continue
            named = [other for other in keys if other is key or _mentions(text, other.name, key.name)]
            proper = {Entity("name", name) for name in _proper_names(text) if name not in key.name}
            entities = frozenset({_entity(other, glossary) for other in named} | proper)
            messages.append(Message(entities, (key,), definition=aside, source=source))
    return messages


def _entity(key: KeyFeature, glossary: Glossary) -> Entity:
    return Entity(f"feature {glossary.theme(key.feature)}", key.feature)


def _outcome(role: Role) -> Entity:
    if role.is_missing:
        return Entity("outcome", "neither")
    return PREDICTED if role.is_evidence else RIVAL


@lru_cache(maxsize=4096)
def _mentions(text: str, name: str, subject: str) -> bool:
    rest = text.casefold().replace(subject.casefold(), "")
    return re.search(rf"(?<!\w){re.escape(name.casefold())}(?!\w)", rest) is not None


def _proper_names(text: str) -> list[str]:
    return re.findall(r"(?<=[^.] )[A-Z]\w+(?: [A-Z]\w+)*", text)
