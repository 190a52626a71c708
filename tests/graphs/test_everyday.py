from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mrp_parser.graphs.everyday import everyday_tokens

WORDS = "a B do nt n't im cant goin walkin' 's 5 1.5 bn m x.com -LRB- www. http://"
PIECES = [
    *WORDS.split(),
    *"-.,?()$€@/:`'\"´’ﬁ½…℃⑴²",
    *("--", "``", "''"),
    *" \t\u00a0\u200b\ufeff\u00ad\u0301\x00\x1c",
    *"    ",
]
texts = st.text() | st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def seen(text):
    """All that the network sees of a text."""
    tokens, spaced = everyday_tokens(text)
    return [(token.form, space) for token, space in zip(tokens, spaced, strict=True)]


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("I haven´t eaten.", "I haven't eaten."),
        ("I can`t, we werenʼt, ＤＯＮ＇Ｔ", "I can't, we weren't, DON'T"),
        ("I havent paid.", "I haven't paid."),
        ("It isnt working.", "It isn't working."),
        ("I cant log in and I WONT try", "I can't log in and I WON'T try"),
        ("He did n't pay .", "He didn't pay."),
        ("I do nt, did'nt, don t and can ' t", "I don't, didn't, don't and can't"),
        ("Kim does n’t sing .", "Kim doesn't sing."),
        ("Im sure thats what youve got", "I'm sure that's what you've got"),
        ("Lee 's dog -LRB- a poodle -RRB- .", "Lee's dog (a poodle)."),
        ("Kim said , `` I ca n't go . ''", 'Kim said, "I can\'t go."'),
        ('" Hi , " she said , " bye " .', '"Hi," she said, "bye".'),
        ("the ` owls ' and the dogs ' bowls", "the 'owls' and the dogs' bowls"),
        ("We 're gon na pay $ 5 , or 3 % .", "We're gonna pay $5, or 3%."),
        ("„Owls“ «hunt»", '"Owls" "hunt"'),
        ("\ufeffOwls hunt mice.", "Owls hunt mice."),
        ("Kim sold\u200b ten \u200b books\u200b.", "Kim sold ten books."),
        ("The com\u00adpany sold\u00a0books.", "The company sold books."),
        ("The ﬁrm made a proﬁt.", "The firm made a profit."),
        ("Jose\u0301 visited the cafe\u0301.", "José visited the café."),
        ("3½ cups at −5 or –6", "3 1/2 cups at -5 or -6"),
        ("We're walkin' home.", "We're walking home."),
        ("We were singin' and prancin'.", "We were singing and prancing."),
        ("Goin home, doin nothin, YELLIN'", "Going home, doing nothing, YELLING"),
        ("Revenue fell by $1.2bn, or $5m.", "Revenue fell by $1.2 billion, or $5 million."),
        ("2bn people lost -$5", "2 billion people lost $-5"),
        ("It costs 20€.", "It costs 20 euro."),
    ],
)
def test_untidy_text_looks_like_the_plain_text(text, plain):
    assert seen(text) == seen(plain)
    assert "".join(" " * space + form for form, space in seen(plain)) == " " + plain


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("It was -5 degrees (+0.5).", "It was -5 degrees ( +0.5 ) ."),
        ("F-14, 10-15, wait--5", "F - 14 , 10 - 15 , wait -- 5"),
        ("£20 or €49.99", "pound 20 or euro 49.99"),
        ("on 2024-03-15, 12/03/2024 or 1.3.84.", "on 2024-03-15 , 12/03/2024 or 1.3.84 ."),
        ("at 9:30, 4.30pm, 3 1/2", "at 9:30 , 4.30pm , 3 1/2"),
        ("Call 555-123-4567.", "Call 555-123-4567 ."),
        ("john.doe@example.com, @bob's", "john.doe@example.com , @bob 's"),
        ("See https://example.com/docs?page=2.", "See https://example.com/docs?page=2 ."),
        ("(www.x.no/Owl_(bird)), x.co.uk/im/dont", "( www.x.no/Owl_(bird) ) , x.co.uk/im/dont"),
        ("It ended.Net income fell", "It ended . Net income fell"),
        ("the cant, his wont, wont to sing", "the cant , his wont , wont to sing"),
        ("Ex-Im is NT, its Mr Makin", "Ex - Im is NT , its Mr Makin"),
        ("'the cabin' at Dunkin' in Berlin", "' the cabin ' at Dunkin ' in Berlin"),
        ("a 200m climb, 10²", "a 200m climb , 10 ²"),
    ],
)
def test_forms(text, forms):
    assert [form for form, _ in seen(text)] == forms.split()


def test_offsets_point_into_the_original():
    text = "\ufeffThe ﬁrm\u200b does n´t pay `` €5m '' , im\u00a0goin' …"
    under = [text[token.start : token.end] for token in everyday_tokens(text).tokens]
    assert "|".join(under) == "The|ﬁrm|does n´t|pay|``|€|5|m|''|,|i|m|goin'|…"


@given(texts)
def test_tokens_are_ordered_and_disjoint_and_lose_no_letter_or_digit(text):
    tokens, spaced = everyday_tokens(text)
    assert len(tokens) == len(spaced)
    assert bool(tokens) == bool(text.strip())
    assert all(0 <= token.start < token.end <= len(text) and token.form for token in tokens)
    assert all(left.end <= right.start for left, right in pairwise(tokens))
    assert all(text[start:end] == text[start:end].strip() for _, start, end, _ in tokens)
    covered = {place for token in tokens for place in range(token.start, token.end)}
    assert covered >= {place for place, c in enumerate(text) if c.isascii() and c.isalnum()}


@given(
    st.lists(st.sampled_from(["Owls", "don't", "hunt,", "$5", "(x.com)", "-3", "Kim's"])),
    st.lists(st.tuples(st.integers(0, 60), st.sampled_from("\u200b\ufeff\u00ad\u2060"))),
)
def test_invisible_characters_move_only_the_offsets(words, insertions):
    text = plain = " ".join(["A", *words])
    for place, character in insertions:
        text = text[:place] + character + text[place:]
    assert seen(text) == seen(plain)
    for form, start, end, _ in everyday_tokens(text).tokens:
        assert "".join(filter(str.isascii, text[start:end])) == form
