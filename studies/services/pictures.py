"""A study's pictures."""

import hashlib
from collections.abc import Sequence

from django.db.models import Sum
from django.db.models.functions import Length
from pydantic import TypeAdapter, ValidationError

from explainee.design.part import PictureName
from explainee.errors import InputError
from explainee.files import Source
from explainee.items.pictures import read_picture
from studies.limits import MAX_PICTURE_BYTES_PER_STUDY, MAX_PICTURES
from studies.models import Picture, Study
from studies.services import drafts

TOO_MANY = (
    f"A study can have at most {MAX_PICTURES:,} pictures, of {MAX_PICTURE_BYTES_PER_STUDY // 10**6} MB "
    "together."
)


def add(study: Study, files: Sequence[Source], *, for_screen: bool = True) -> None:
    """Each takes the place of any picture of its name. If one is refused, none is stored."""
    if len(files) > MAX_PICTURES:
        raise InputError(TOO_MANY)
    # Before the lock, because decoding is slow.
    pictures = {file.name: _read(file, for_screen) for file in files}
    with drafts.changing(study):
        study.pictures.filter(name__in=pictures).delete()
        for picture in pictures.values():
            picture.study = study
            picture.save()
        size = study.pictures.aggregate(size=Sum(Length("content"), default=0))["size"]
        if study.pictures.count() > MAX_PICTURES or size > MAX_PICTURE_BYTES_PER_STUDY:
            raise InputError(TOO_MANY)


def remove(study: Study, name: str) -> None:
    with drafts.changing(study):
        study.pictures.filter(name=name).delete()


def _read(file: Source, for_screen: bool) -> Picture:
    try:
        TypeAdapter(PictureName).validate_python(file.name)
    except ValidationError:
        raise file.error(
            "its name must end in .png, .jpg or .jpeg, and have at most 200 characters."
        ) from None
    clean = read_picture(file, for_screen=for_screen)
    digest = hashlib.sha256(clean.content).hexdigest()
    return Picture(name=file.name, digest=digest, media_type=clean.media_type, content=clean.content)
