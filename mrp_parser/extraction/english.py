"""The words that decide whether a clause is asserted, by the stems of their predicates."""


def _words(text: str) -> frozenset[str]:
    return frozenset(word.replace("+", " ") for word in text.split())


NEGATIONS = _words("neg never no+longer not+quite")
NEGATIVE_QUANTIFIERS = _words("no neither")
# "Kim sang rather than danced" negates the second conjunct.
CONTRASTS = _words("not and+not but+not rather+than instead+of")
# "Nobody but Kim signed" says that Kim did.
EXCEPTIONS = _words("but except except+for other+than besides save aside+from apart+from")
ALTERNATIVES = _words("or or+else and+or")
# "Under no circumstances" negates its verb, as "for no reason" does not.
NEGATING_NOUNS = _words("circumstance condition way means point case account stage event")

MODAL_NAMES = {"have": "have to", "need": "need to", "ought": "ought to"}
HEDGES = _words(
    """allegedly almost apparently arguably barely conceivably hardly hopefully likely maybe nearly
    ostensibly perhaps possibly potentially presumably probably purportedly reportedly scarcely
    seemingly supposedly"""
)
# The grammar gives these the same shape as "easy" in "It is easy to go". Others end in -ly.
SENTENCE_ADVERBS = _words(
    """about again almost also always anyway as+well at+least even for+example for+instance
    furthermore hence however in+fact indeed instead just maybe moreover never nevertheless
    no+doubt no+longer nonetheless not+quite now of+course often once+again perhaps quasi so
    sometimes still then therefore though thus too well yet"""
)

CONDITIONS = _words("if unless provided providing as+long+as so+long+as assuming suppose supposing")
# To the grammar these are verbs, in "Assuming that Kim signs, we win".
SUPPOSITIONS = _words("assuming presuming supposing")
# The clause after one of these holds if the main clause does. After "if" or "until" it need not.
FACTIVES = _words(
    """after although as because by colon despite even+though except for in inasmuch now+that nor
    since so subord though upon whereas while with"""
)
FACTIVES_IN_THE_PAST = _words("when whenever once until")
# What such a noun's relative clause says is taken for granted, even in a condition.
DEFINITE_QUANTIFIERS = _words("the this that these those proper pronoun def_explicit def_implicit")

PARTICLES = _words(
    """across ahead along apart around aside away back behind down forth forward in off on
    out over through together up"""
)
SAME_IN_THE_PAST = _words(
    """beat bet bid broadcast burst cast cost cut forecast hit hurt let put quit read set shed shut
    slit split spread thrust upset"""
)
WITHOUT_SUBJECT = _words("rain snow hail sleet drizzle thunder")
