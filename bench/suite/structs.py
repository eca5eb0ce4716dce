"""The definitions of structs in a program's text. Which of them the preprocessor keeps is not known here."""

import re
from dataclasses import dataclass

_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_ATTRIBUTE = r"(?:__attribute__\s*\(\((?:[^()]|\([^()]*\))*\)\)|(?:__align__|alignas)\s*\([^()]*\))"
_ATTRIBUTES = rf"(?:{_ATTRIBUTE}\s*)*"
_STRUCT = re.compile(
    rf"\bstruct\b\s*(?P<before>{_ATTRIBUTES})(?:(?P<tag>\w+)\s*)?\{{(?P<body>[^{{}}]*)\}}"
    rf"\s*(?P<after>{_ATTRIBUTES}(?:(?P<alias>\w+)\s*{_ATTRIBUTES})?)"
)
_ALIAS = re.compile(r"\btypedef\s+(?:struct\s+)?(\w+)\s+(\w+)\s*;")
_DECLARATOR = r"(?P<name>\w+)\s*(?P<extents>(?:\[[^\[\]]+\]\s*)*)"
_FIRST_MEMBER = re.compile(rf"(?P<type>\w[\w\s]*\s){_DECLARATOR}")
_NEXT_MEMBER = re.compile(_DECLARATOR)
_QUALIFIER = re.compile(r"\b(?:const|volatile|struct)\b|(?<=short)\s+int\b|(?<=long)\s+int\b")


@dataclass(frozen=True)
class Member:
    name: str
    type: str
    extents: tuple[str, ...]
    """An array's, as C expressions."""


@dataclass(frozen=True)
class Definition:
    members: tuple[Member, ...]
    packed: bool
    aligned: bool
    """Whether an attribute may add padding at its end."""


def definitions_of(name: str, text: str) -> list[Definition]:
    """Those of plain members: no pointers, unions, bit fields, or directives between them."""
    text = _COMMENT.sub(" ", text)
    names = {name} | {tag for tag, alias in _ALIAS.findall(text) if alias == name}
    found = []
    for struct in _STRUCT.finditer(text):
        if names & {struct["tag"], struct["alias"]} and (members := _members(struct["body"])):
            attributes = struct["before"] + struct["after"]
            packed, aligned = (
                bool(re.search(word, attributes)) for word in (r"\(_*packed", r"align\w*\s*\(")
            )
            found.append(Definition(members, packed, aligned))
    return list(dict.fromkeys(found))


def _members(body: str) -> tuple[Member, ...] | None:
    members = []
    for declaration in filter(str.strip, body.split(";")):
        head, *rest = map(str.strip, declaration.split(","))
        if not (first := _FIRST_MEMBER.fullmatch(head)):
            return None
        kind = " ".join(_QUALIFIER.sub(" ", first["type"]).split())
        for member in (first, *map(_NEXT_MEMBER.fullmatch, rest)):
            if not member:
                return None
            members.append(Member(member["name"], kind, tuple(re.findall(r"\[(.+?)\]", member["extents"]))))
    return tuple(members)
