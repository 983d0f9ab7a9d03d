"""Step two: decide from word order which cue governs each mention of a sentence."""

from labelcurve.core.parser.phrases import GAP_WORDS, WORD, Word
from labelcurve.core.parser.sentences import Tokens
from labelcurve.labelers.rules.terms import CUE, HEADING, MENTION, Term

_BREAKS = ("joins", "ends", "colon")
_PREDICATES = ("verbs", "participles")
_GONE = ("resolution", "removal")
_AND, _OR = "joins", "alternatives"


def classify(terms: list[Term], tokens: Tokens, start: int, end: int) -> list[Term]:
    """Set each mention's cue and return the mentions. The sentence is tokens `start` to `end`."""
    roles = {term.role for term in terms}
    if "colon" in roles:
        terms = _without_empty_headings(terms, end)
    if CUE in roles:
        cues = (at for at, term in enumerate(terms) if term.role == CUE)
        backward = {at for at in cues if looks_back(terms, at, tokens.words, end)}
        in_aside = _reach_forward(terms, backward)
        for at in sorted(backward):
            _govern_back(terms, at, _reach_back(terms, at, backward), in_aside)
    if _OR in roles:
        hedge_alternatives(terms)
    return [term for term in terms if term.role == MENTION]


def _without_empty_headings(terms: list[Term], end: int) -> list[Term]:
    """Drop the mention in "Tubes:" if no answer follows, or if the answer names one itself."""
    kept = []
    answered: set[int] = set()
    in_heading: set[int] | None = set()
    for term in reversed(terms):
        if term.role == "colon":
            in_heading, answered = (None if term.end == end else answered), set()
        elif term.role == MENTION:
            if in_heading is None or term.meaning.label in in_heading:
                continue
            answered.add(term.meaning.label)
        elif term.role == "ends":
            in_heading = set()
        kept.append(term)
    return kept[::-1]


def looks_back(terms: list[Term], at: int, words: list[Word], end: int) -> bool:
    """Whether the cue at `at` speaks of what comes before it."""
    cue = terms[at]
    surrounds = not (cue.meaning.before or cue.meaning.after)
    if surrounds or cue.meaning.kind == "neutral" or _in_phrase(terms, at):
        return False
    if not cue.meaning.before or cue.end == end:
        return True
    touches = at + 1 < len(terms) and terms[at + 1].start == cue.end
    if touches and terms[at + 1].role in ("joins", "ends", "closes") and WORD not in words[cue.end]:
        return True
    named = _next_mention(terms, at, 1)
    if _answers_heading(terms, at):
        # "Effusion: no", perhaps before the next heading
        return named is None or (terms[named].end < end and ":" in words[terms[named].end])
    if not cue.meaning.after:
        return False
    if _next_mention(terms, at, -1) is not None:
        return True
    after_verb = at > 0 and terms[at - 1].role == "verbs"
    return (touches or after_verb) and named is None


def _answers_heading(terms: list[Term], at: int) -> bool:
    """A heading that names no finding, such as "Pleura:", does not change how a cue reads."""
    colon = terms[at - 1]
    if not at or colon.role != "colon" or colon.end != terms[at].start:
        return False
    return colon.meaning.kind != HEADING or _next_mention(terms, at - 1, -1) is not None


def _opens_list(terms: list[Term], at: int, closers: list[str]) -> bool:
    """In "Effusion: no fluid, air or mass" the cue answers the heading and governs a list too."""
    if not 0 < at < len(terms) - 1 or terms[at - 1].meaning.kind != HEADING:
        return False
    return (
        terms[at].meaning.before and closers[at + 1] == _OR and terms[at].end < terms[at + 1].start
    )


def _next_mention(terms: list[Term], at: int, step: int) -> int | None:
    """The nearest mention in one direction, with no break or cue on the way."""
    at += step
    while 0 <= at < len(terms) and terms[at].role not in (*_BREAKS, CUE):
        if terms[at].role == MENTION:
            return at
        at += step
    return None


def _in_phrase(terms: list[Term], at: int) -> bool:
    """Whether a term is inside a mention's gap: "fluid is not seen in the pleural space"."""
    for term in terms[at + 1 : at + GAP_WORDS]:
        if term.role == MENTION:
            return term.start < terms[at].start
    return False


def _closers(terms: list[Term]) -> list[str]:
    """For each term, whether an "or" or an "and" closes the list that it is in."""
    closers, closer = [], ""
    for term in reversed(terms):
        if term.role == _OR:
            closer = _OR
        elif term.role == "joins":
            closer = closer or term.meaning.kind
        elif term.role in ("ends", "colon", "verbs", CUE):
            closer = ""
        closers.append(closer)
    return closers[::-1]


def _list_goes_on(terms: list[Term], at: int, gone: bool, closer: str, items: int) -> bool:
    """Whether the words after the join at `at` are one more item, after `items` of them."""
    last = terms[at - 1]
    is_place = at > 1 and terms[at - 2].role == "asides"  # "on the left and ..."
    between_adjectives = last.role in ("describing", "fillers", "affirming") and not is_place
    if closer == _OR or (items == 1 and between_adjectives and last.end == terms[at].start):
        return True
    named = False
    for place in range(at + 1, len(terms)):
        term = terms[place]
        if term.role in _BREAKS:
            break
        if term.role == "affirming" or (term.role == CUE and (term.meaning.after or not named)):
            return False
        if term.role == "describing" and not (closer and (gone or items > 1)):
            return False
        if term.role == "verbs" and (gone or not named):
            return False
        if term.role in _PREDICATES and named and not closer and items == 1:
            return False
        named = named or term.role == MENTION
    return True


def _reach_forward(terms: list[Term], backward: set[int]) -> set[int]:
    """Carry each cue over the mentions after it. Returns the mentions that are in asides."""
    closers = _closers(terms)
    cue: Term | None = None
    outside: Term | None = None  # the cue in force before a bracket opened
    named_outside: Term | None = None
    named: Term | None = None  # the last mention since `cue`
    aside = complete = False  # complete: "no effusion is seen" takes no more items
    items = 1
    in_aside = set()
    for at, term in enumerate(terms):
        role, kind = term.role, cue.meaning.kind if cue else ""
        if role == MENTION:
            if aside:
                in_aside.add(at)
                cue = cue if kind == "neutral" else None
            elif complete and named and named.end == term.start:
                cue = None  # "no effusion heart is enlarged"
            term.cue, named, aside = cue, term, False
            term.denial = cue.denial if cue else None
        elif role == CUE:
            if term.meaning.kind == "hypothesis" and cue and not (aside or complete):
                term.denial = cue if kind == "negation" else cue.denial
            if at in backward and not _opens_list(terms, at, closers):
                cue = None
            elif term.meaning.kind != "uncertainty" or kind not in ("negation", "hypothesis"):
                cue, named, items = term, None, 1  # else "no opacity to suggest pneumonia"
            aside = complete = False
        elif role == "joins":
            if cue and (
                complete or not _list_goes_on(terms, at, kind in _GONE, closers[at], items)
            ):
                cue = None
            aside, items = False, items + (not _before_and(terms, at))
        elif role == _OR:
            aside = False
        elif role == "asides" and not (_in_phrase(terms, at) or (cue and _follows_join(terms, at))):
            aside = not cue or bool(named) or (cue.end < term.start and kind != "uncertainty")
        elif role == "opens":
            outside, named_outside = cue, named
        elif role == "closes":
            cue, outside = (outside if named is named_outside else cue and outside), None
        elif role == "ends" or (role == "colon" and named):
            cue, aside = None, False
        elif role in _PREDICATES and named:
            complete = role == "verbs" or kind not in _GONE
            cue = None if complete and kind in _GONE else cue
        elif role in ("affirming", "describing") and named and named.end == term.start:
            cue = cue if closers[at] == _OR else None  # "no pneumothorax small left effusion"
    return in_aside


def _before_and(terms: list[Term], at: int) -> bool:
    """The comma of ", and" separates no items of its own."""
    return any(t.role == _AND and t.start == terms[at].end for t in terms[at + 1 : at + 2])


def _follows_join(terms: list[Term], at: int) -> bool:
    """As in "resolution of the effusion and of the atelectasis"."""
    return terms[at - 1].role in (_AND, _OR) and terms[at - 1].end == terms[at].start


def _reach_back(terms: list[Term], at: int, backward: set[int]) -> list[int]:
    """The mentions that a cue after them speaks of, nearest first."""
    kind = terms[at].meaning.kind
    reached: list[int] = []
    item: list[int] = []  # past a join, these count only if they have no predicate of their own
    past_join = listed = False
    bare_from = terms[at].start  # no subject stands between here and the cue
    for place in range(at - 1, -1, -1):
        term = terms[place]
        role, bare = term.role, term.end >= bare_from and not (reached or item)
        if place in backward and not (bare and term.meaning.kind == "uncertainty" != kind):
            break
        if role == MENTION:
            item.append(place)
        elif role == "other_subjects" and kind == "negation" and not past_join:
            return []
        elif role in ("verbs", "affirming") or term.meaning.kind == "neutral":
            if past_join:
                return reached
            if item and role != "verbs" and term.start < terms[item[-1]].start:
                return item
        elif role in _BREAKS or role == _OR:
            reached, item = reached + item, []
            listed = listed or role == _OR or term.meaning.kind == _AND
            if bare:
                bare_from = 0 if role == "joins" else bare_from  # "the mass, seen before, is gone"
            elif role == "colon" and not reached:
                continue
            elif role in ("ends", "colon") or not (listed or _lists_devices(terms, place, kind)):
                break
            else:
                past_join = True
        if bare and (role in ("verbs", "fillers", "opens", *_BREAKS) or place in backward):
            bare_from = min(bare_from, term.start)
    return reached + item


def _lists_devices(terms: list[Term], comma: int, kind: str) -> bool:
    """Whether a bare comma separates the items of "tube, line, drain removed"."""
    before = terms[max(comma - 1, 0)]
    return kind == "removal" and before.role == MENTION and before.end == terms[comma].start


def _govern_back(terms: list[Term], at: int, reached: list[int], in_aside: set[int]) -> None:
    """In "the effusion around the mass has gone", the cue governs the subject alone."""
    subjects = {terms[place].meaning.label for place in reached if place not in in_aside}
    kind = terms[at].meaning.kind
    # "No pneumothorax, but it cannot be excluded."
    afterthought = kind == "uncertainty" and any(
        term.role == "ends" for term in terms[max(reached, default=at) : at]
    )
    for place in reached:
        mention = terms[place]
        open_to_it = afterthought or not mention.cue or mention.cue.meaning.kind == "uncertainty"
        spared = subjects and mention.meaning.label not in subjects
        if open_to_it and (not spared or kind == "removal"):
            mention.cue = terms[at]
        elif kind == "negation" and mention.cue and mention.cue.meaning.kind == "hypothesis":
            mention.denial = terms[at]  # "History of smoking: no"


def hedge_alternatives(terms: list[Term]) -> None:
    """Make both sides of "atelectasis or scar" uncertain, unless a cue governs them."""
    for at, term in enumerate(terms):
        if term.role != _OR:
            continue
        for step in (-1, 1):
            place = at + step
            while 0 <= place < len(terms) and terms[place].role in ("describing", "fillers"):
                place += step
            if 0 <= place < len(terms) and terms[place].role == MENTION:
                side = terms[place]
                near = term.start == side.end if step < 0 else side.start - term.end <= 4
                if near and side.cue is None:
                    side.cue = term
