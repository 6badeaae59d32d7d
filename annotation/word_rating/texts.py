"""The texts that the templates start from. [[Double brackets]] mark what only the researcher can say."""

_CONSENT = {
    "en": """\
## Would you like to take part?

This study looks at how people read explanations of computer predictions. It is run by \
[[your name and institution]]. {task}

### Your data

We store your answers, your comments, the time that each answer takes and whether this tab was in view. If \
you came from a platform, we store your id there in order to pay you and to keep you from taking part \
twice. We may publish the answers and comments, without that id.

### Your choice

Taking part is voluntary, and you must be 18 or older. You can stop at any time. The link “Withdraw from the \
study” at the foot of the page deletes your answers, also after you have finished.

For questions, write to [[your contact address]].
""",
    "de": """\
## Möchten Sie teilnehmen?

Diese Studie untersucht, wie Menschen Erklärungen für Vorhersagen von Computern lesen. Sie wird \
durchgeführt von [[Name und Einrichtung]]. {task}

### Ihre Daten

Wir speichern Ihre Antworten, Ihre Kommentare, die Dauer jeder Antwort und ob dieser Tab sichtbar war. Wenn \
Sie über eine Plattform kommen, speichern wir Ihre dortige Kennung, um Sie zu bezahlen und eine doppelte \
Teilnahme zu verhindern. Antworten und Kommentare können ohne diese Kennung veröffentlicht werden.

### Ihre Entscheidung

Die Teilnahme ist freiwillig und ab 18 Jahren möglich. Sie können jederzeit aufhören. Der Link „Teilnahme \
widerrufen“ am Seitenende löscht Ihre Antworten, auch nach dem Abschluss.

Bei Fragen schreiben Sie an [[Kontaktadresse]].
""",
}

_KEEP_ATTENTION_EN = """
We ask how important one word was **to the model**, from 1 (not important at all) to 7 (very important). \
Punctuation marks count as words. Go by what you are shown, not by your own opinion of the word.

Please read each question, because a few of them ask for a particular answer. If you are interrupted, \
open the same page again and you will go on where you stopped.
"""

HEATMAP_INSTRUCTIONS = f"""\
## What you will do

A computer model has read short reviews and decided whether each is positive or negative. You will see \
these sentences one at a time. The colour behind a word shows how much the word mattered for the model's \
decision: **the stronger the red, the more it mattered.**
{_KEEP_ATTENTION_EN}"""

DISPLAYS_INSTRUCTIONS = f"""\
## What you will do

A computer model has read short reviews and decided whether each is positive or negative. You will see \
these sentences one at a time, with a colour behind each word or a bar above it. Both show how much the \
word mattered for the model's decision: **the stronger the red, or the higher the bar, the more it mattered.**
{_KEEP_ATTENTION_EN}"""

GERMAN_INSTRUCTIONS = """\
## Ihre Aufgabe

Ein Computermodell hat Sätze gelesen und entschieden, ob ihre Aussage stimmt. Sie sehen diese Sätze \
nacheinander. Die Farbe hinter einem Wort zeigt, wie sehr es die Entscheidung des Modells beeinflusst hat: \
**Je kräftiger das Rot, desto wichtiger war es.**

Wir fragen jeweils, wie wichtig ein Wort **für das Modell** war, von 1 (überhaupt nicht wichtig) bis 7 (sehr \
wichtig). Satzzeichen zählen als Wörter. Richten Sie sich nach der Darstellung, nicht \
nach Ihrer eigenen Meinung.

Bitte lesen Sie jede Frage, denn einige verlangen eine bestimmte Antwort. Nach einer Unterbrechung öffnen \
Sie dieselbe Seite wieder und machen dort weiter, wo Sie aufgehört haben.
"""

GERMAN_DISPLAYS_INSTRUCTIONS = GERMAN_INSTRUCTIONS.replace(
    "Die Farbe hinter einem Wort", "Die Farbe hinter einem Wort oder der Balken darüber"
).replace("das Rot,", "das Rot oder je höher der Balken,")

_THANKS = """\
## Thank you

All your answers have been saved.

We study whether things that should not matter, such as the length of a word, change how important it \
looks. """

RANDOM_DEBRIEF = (
    _THANKS + "To find out, we drew the colours at random: they did not come from a real model.\n"
)
DISPLAYS_DEBRIEF = (
    RANDOM_DEBRIEF + "\nWe also compare ways of showing importance, and adjusted some colours for this.\n"
)

GERMAN_DEBRIEF = """\
## Vielen Dank

Alle Ihre Antworten sind gespeichert.

Wir untersuchen, ob Nebensächliches wie die Länge eines Wortes verändert, wie wichtig es wirkt. Dafür haben \
wir die Farben zufällig gewählt: Sie stammten nicht von einem echten Modell.
"""

GERMAN_DISPLAYS_DEBRIEF = (
    GERMAN_DEBRIEF + "\nWir vergleichen auch Arten der Darstellung und haben dafür einige Farben angepasst.\n"
)

WORDING = {
    "en": {
        "question": "How important was “{word}” to the model?",
        "lowest": "not important at all",
        "highest": "very important",
        "trap": "To show that you are reading, please choose {answer} for “{word}”.",
    },
    "de": {
        "question": "Wie wichtig war „{word}“ für das Modell?",
        "lowest": "überhaupt nicht wichtig",
        "highest": "sehr wichtig",
        "trap": "Um zu zeigen, dass Sie mitlesen, wählen Sie für „{word}“ bitte die {answer}.",
    },
}


def consent(language: str, task: str) -> str:
    return _CONSENT[language].format(task=task)
