"""The fixed words of the participant's pages."""

PHRASES = {
    "en": {
        "agree": "I agree and want to take part",
        "decline": "I do not agree",
        "version": "Version",
        "continue": "Continue",
        "start": "Start",
        "next": "Next",
        "progress": "Progress",
        "keys": "You can also use the number keys and Enter.",
        "comment": "Add a comment (optional)",
        "offline": "Your answer has not been saved yet. We keep trying: please leave this page open.",
        "unanswered": "Please choose an answer first.",
        "needs_script": "This study needs JavaScript. Please switch it on and reload the page.",
        "screen": "A short check",
        "plates": "Type the digit that you see in each disc. If you see none, leave the box empty.",
        "plate": "Digit in disc",
        "narrow": "This window is too narrow for the study. If you can, make it wider before you continue.",
        "code": "Your completion code",
        "leave": "Return to the platform",
        "submit": "Submit the task",
        "withdraw": "Withdraw from the study",
        "withdraw_question": (
            "If you withdraw, all your answers and comments are deleted. This cannot be undone."
        ),
        "withdraw_confirm": "Withdraw and delete my answers",
        "back": "Go back",
        "preview": "Preview: a shortened run. Nothing that you enter counts.",
        "simulated": "This study holds simulated participants. Nothing that you enter counts as real data.",
        "accept_first": "This is a preview. Accept the task to begin.",
        "declined": "You chose not to take part. Thank you for your time.",
        "screened_out": (
            "Unfortunately this study does not suit your screen or colour vision. Thank you for your time."
        ),
        "turned_away": "Unfortunately there is no place left in this study. Thank you for your interest.",
        "full": "All places in this study are taken at the moment. Thank you for your interest.",
        "not_open": "This study is not open at the moment. Please try again later.",
        "closed": "This study has ended. Thank you for your interest.",
        "took_earlier_study": (
            "You took part in a related study, so you cannot take part in this one. Thank you."
        ),
        "withdrawn": "You have withdrawn, and your answers have been deleted.",
        "erased": "Your data has been deleted.",
        "bad_link": "This link is not valid. Please check that it was copied whole.",
        "too_many": "There are too many requests from your address. Please try again in a minute.",
    },
    "de": {
        "agree": "Ich stimme zu und möchte teilnehmen",
        "decline": "Ich stimme nicht zu",
        "version": "Fassung",
        "continue": "Weiter",
        "start": "Beginnen",
        "next": "Weiter",
        "progress": "Fortschritt",
        "keys": "Sie können auch die Zifferntasten und die Eingabetaste verwenden.",
        "comment": "Kommentar hinzufügen (freiwillig)",
        "offline": (
            "Ihre Antwort ist noch nicht gespeichert. Wir versuchen es weiter: Bitte lassen Sie die Seite"
            " offen."
        ),
        "unanswered": "Bitte wählen Sie zuerst eine Antwort.",
        "needs_script": (
            "Diese Studie benötigt JavaScript. Bitte schalten Sie es ein und laden Sie die Seite neu."
        ),
        "screen": "Ein kurzer Test",
        "plates": (
            "Geben Sie die Ziffer ein, die Sie in jedem Kreis sehen. Sehen Sie keine, lassen Sie das Feld"
            " leer."
        ),
        "plate": "Ziffer in Kreis",
        "narrow": (
            "Dieses Fenster ist zu schmal für die Studie. Bitte verbreitern Sie es, bevor Sie fortfahren."
        ),
        "code": "Ihr Abschlusscode",
        "leave": "Zurück zur Plattform",
        "submit": "Aufgabe einreichen",
        "withdraw": "Teilnahme widerrufen",
        "withdraw_question": (
            "Bei einem Widerruf werden alle Ihre Antworten und Kommentare endgültig gelöscht."
        ),
        "withdraw_confirm": "Widerrufen und meine Antworten löschen",
        "back": "Zurück",
        "preview": "Vorschau: ein verkürzter Durchlauf. Ihre Eingaben zählen nicht.",
        "simulated": (
            "Diese Studie enthält simulierte Teilnehmende. Ihre Eingaben zählen nicht als echte Daten."
        ),
        "accept_first": "Dies ist eine Vorschau. Nehmen Sie die Aufgabe an, um zu beginnen.",
        "declined": "Sie haben sich gegen die Teilnahme entschieden. Vielen Dank für Ihre Zeit.",
        "screened_out": (
            "Leider passt diese Studie nicht zu Ihrem Bildschirm oder Farbsehen. Vielen Dank für Ihre Zeit."
        ),
        "turned_away": "Leider ist in dieser Studie kein Platz mehr frei. Vielen Dank für Ihr Interesse.",
        "full": "Im Moment sind alle Plätze dieser Studie vergeben. Vielen Dank für Ihr Interesse.",
        "not_open": "Diese Studie ist im Moment nicht geöffnet. Bitte versuchen Sie es später noch einmal.",
        "closed": "Diese Studie ist beendet. Vielen Dank für Ihr Interesse.",
        "took_earlier_study": (
            "Sie haben an einer verwandten Studie teilgenommen und können daher nicht mitmachen."
        ),
        "withdrawn": "Sie haben Ihre Teilnahme widerrufen. Ihre Antworten wurden gelöscht.",
        "erased": "Ihre Daten wurden gelöscht.",
        "bad_link": "Dieser Link ist ungültig. Bitte prüfen Sie, ob er vollständig kopiert wurde.",
        "too_many": (
            "Von Ihrer Adresse kommen zu viele Anfragen. Bitte versuchen Sie es in einer Minute erneut."
        ),
    },
}
