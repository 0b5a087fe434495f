"""Words that carry grammar and no topic."""

# ruff: noqa: SIM905

ENGLISH = frozenset(
    """a about above after again all also am an and any are as at be because been before being below between both
    but by can could did do does doing during each for from had has have having he her here hers him his how i if in
    into is it its itself just many me might more most much must my no nor not of on once only or other our out over
    own please s same shall she should so some such t tell than that the their them then there these they this those
    through to too under until up very was we were what when where whether which while who whom whose why will with
    would you your""".split()
)

# German, Spanish, French, Italian, Portuguese, Dutch, Polish, Swedish, Turkish and Indonesian, leaving out
# what is also an English word or a common abbreviation or name ("die", "war", "mit", "et", "los").
OTHER_LATIN = frozenset(
    """der das dem den ein eine einer einen einem eines und oder ist sind wird werden wurde wurden nicht von vom zu zum
    zur im auf für aus bei nach über sich auch als wie wer wann wo warum welche welcher welches welchen viele haben
    el la una del de en que qué es se por para cuál cuáles cuándo cuántos cuántas cómo dónde quién fue como
    le les des du une est sont dans pour sur avec qui quel quelle quels quelles ce cette aux il pourquoi combien
    di che della delle gli sono è quale não uma são qual foi em het een zijn niet voor wat hoe nie się jest że czy
    och att är för bir için yang untuk dengan""".split()
)

OTHER_SCRIPTS = frozenset(
    """и в во на с со по к о об от из за для не что как это был была было были кто где когда какой какая какие каком
    сколько почему ли или а но
    في من على إلى عن ما ماذا متى أين كيف كم هل هو هي التي الذي أن كان كانت
    什么 哪些 多少 如何 哪个 哪里""".split()
)
