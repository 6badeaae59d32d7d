"""What a participant is told in place of a step of the study."""

from django.utils.translation import gettext_lazy as _

NOTICES = {
    "declined": _("You chose not to take part. Thank you for your time."),
    "screened_out": _(
        "Unfortunately this study does not suit your screen or colour vision. Thank you for your time."
    ),
    "turned_away": _("Unfortunately there is no place left in this study. Thank you for your interest."),
    "full": _("All places in this study are taken at the moment. Thank you for your interest."),
    "not_open": _("This study is not open at the moment. Please try again later."),
    "closed": _("This study has ended. Thank you for your interest."),
    "took_earlier_study": _(
        "You took part in a related study, so you cannot take part in this one. Thank you."
    ),
    "withdrawn": _("You have withdrawn, and your answers have been deleted."),
    "erased": _("Your data has been deleted."),
    "bad_link": _("This link is not valid. Please check that it was copied whole."),
    "too_many": _("There are too many requests from your address. Please try again in a minute."),
}
