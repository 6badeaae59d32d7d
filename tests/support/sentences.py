"""Sentences for tests, from tokens between spaces."""

from explainee.text import Sentence, Token


def sentence(text, id="1"):
    return Sentence(id, tuple(Token(form, form, "dep") for form in text.split(" ")))


def conllu(*texts):
    return "".join(
        f"# sent_id = s{number}\n"
        + "".join(
            f"{at}\t{form}\t{form.lower()}\tX\t_\t_\t0\t{'root' if at == 1 else 'obj'}\t_\t_\n"
            for at, form in enumerate(text.split(" "), start=1)
        )
        + "\n"
        for number, text in enumerate(texts, start=1)
    )
