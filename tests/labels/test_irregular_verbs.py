"""With the ERG's vocabulary, the default model gives irregular verbs their own lemma."""

import mrp_parser

# A lemma, and a sentence with its past form.
SENTENCES = """
arise A problem arose.|awake The baby awoke.|bear She bore the cost.|beat We beat them.
become He became a nurse.|begin The show began.|bend He bent the wire.|bind They bound the books.
bite The dog bit the man.|bleed His nose bled.|blow The wind blew.|break I broke a cup.
breed They bred horses.|bring She brought a cake.|build We built a shed.|buy I bought a lamp.
catch He caught the ball.|choose She chose the red one.|cling The child clung to me.
come They came home.|creep The cat crept away.|deal She dealt the cards.|dig We dug a hole.
draw He drew a map.|drink She drank the milk.|drive I drove the van.|eat We ate the soup.
fall The vase fell.|feed He fed the ducks.|feel I felt a draft.|fight They fought the fire.
find She found a coin.|flee The thief fled.|fling He flung the rope.|fly The bird flew away.
forbid She forbade the trip.|forget I forgot the key.|forgive He forgave me.
freeze My laptop froze.|get We got a letter.|give She gave me a pen.|go They went home.
grind He ground the coffee.|grow The tree grew.|hang She hung the picture.|hear I heard a noise.
hide He hid the gift.|hold She held the door.|keep We kept the receipt.|kneel The knight knelt.
know I knew the answer.|lay She laid the table.|lead He led the team.|leap The frog leapt.
leave We left the party.|lend She lent me a book.|light He lit a candle.|lose I lost my hat.
make She made a pie.|mean I meant no harm.|meet We met the mayor.|mislead The sign misled us.
overcome She overcame her fear.|pay I paid the bill.|ride He rode a camel.|ring The phone rang.
rise The sun rose.|run She ran a mile.|say He said nothing.|see I saw a fox.|seek They sought help.
sell We sold the boat.|send She sent a card.|shake He shook the bottle.|shine The moon shone.
shoot She shot an arrow.|shrink The shirt shrank.|sing We sang a song.|sink The ship sank.
sit He sat on a bench.|sleep The guests slept.|slide She slid the door open.|speak He spoke softly.
spend I spent the money.|spin She spun the wheel.|stand We stood in line.|steal He stole a bike.
sting A wasp stung me.|strike The clock struck.|swear She swore an oath.|sweep I swept the floor.
swim We swam in the lake.|swing He swung the bat.|take She took a nap.|teach He taught me chess.
tear I tore the page.|throw She threw a stone.|wear He wore a tie.|weep The widow wept.
withhold They withheld my refund.
"""


def test_irregular_past_forms_get_the_right_lemma():
    parser = mrp_parser.load()
    cases = [
        case.split(" ", 1) for line in SENTENCES.split("\n") if line for case in line.split("|")
    ]
    lemmas, sentences = zip(*cases, strict=True)
    assert len(set(lemmas)) == 100
    wrong = [
        graph.input
        for lemma, graph in zip(lemmas, parser.parse_many(sentences), strict=True)
        if not any(node.label.startswith(f"_{lemma}_v_") for node in graph.nodes)
    ]
    assert len(wrong) <= 5, wrong
