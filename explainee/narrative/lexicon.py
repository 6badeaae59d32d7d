"""What kind of word the common words of column names are. A word that is not listed gets careful wording."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PERSONS = _words(
    "adult applicant athlete borrower buyer candidate child citizen client customer defendant donor drinker "
    "driver employee graduate guest homeowner immigrant individual learner member mother nonsmoker owner "
    "parent participant passenger patient pensioner person player policyholder pupil resident respondent "
    "retiree senior shopper smoker student subscriber teacher tenant traveller user vegetarian veteran "
    "visitor voter worker"
)
THINGS = _words(
    "account animal application booking business car claim company device email film firm flight flower "
    "house household invoice item listing loan machine message movie mushroom order payment plant policy "
    "product project property reservation review sample session shipment song stock store ticket "
    "transaction trip tumor tumour vehicle wine"
)
"""What a row can be, if it is not a person."""

COUNTABLE = _words(
    "absence accident account admission arrest attack balcony basement bathroom bedroom call car card child "
    "claim complaint contract conviction cough default degree dependant dependent deposit diagnosis "
    "disability discount failure fever fireplace garage garden guarantor headache home house inquiry job "
    "lift line loan medication mentor mortgage order partner payment phone plan pool pregnancy procedure "
    "product purchase rash referral room scholarship sibling spouse stroke subscription ticket tutor visit "
    "warranty"
)
UNCOUNTABLE = _words(
    "access acid acidity activity aid alcohol anaemia anemia angina anxiety ash asthma attendance attrition "
    "autopay backup billing cancer cholesterol churn conditioning cover coverage credit damage debt "
    "depression diabetes disease electricity employment engagement experience fatigue fraud glucose heating "
    "help hypertension insulin insurance internet involvement irritability magnesium momentum nausea "
    "obesity overtime pain parking pay pressure protection rain relapse satisfaction security service "
    "sodium spam sugar support swelling therapy treatment tv volatility water wifi"
)
STATES = _words(
    "abnormal absent active alive alone available benign dead defective edible eligible faulty female "
    "foreign fraudulent genuine healthy ill inactive legitimate male malignant negative normal obese online "
    "overdue overweight paid poisonous positive pregnant present remote repaid rural sick single sold urban "
    "urgent valid verified"
)
PERSONAL_STATES = _words("divorced employed married obese pregnant retired self-employed unemployed widowed")
PERSONAL_COLUMNS = PERSONAL_STATES | {"education", "gender", "marital status", "occupation", "smoker"}
HABITS = _words("drinks drives exercises lives owns rents smokes takes travels uses works")
"""Verbs that open the name of a yes-or-no column, as in owns_car."""

THIRD_PERSON = r"is|(?!always|sometimes|perhaps)[a-z]*[^\Wisu]s(?! (?:is|are|has|have|will)\b)"
"""Matches a verb such as 'pays', but not the next word of 'the customer status' or 'the customer always'."""

PAST_TENSES = {
    "buy": "bought", "cancel": "", "churn": "churned", "click": "clicked", "convert": "converted",
    "default": "defaulted", "die": "died", "drop out": "dropped out", "enrol": "enrolled", "exit": "exited",
    "fail": "failed", "graduate": "graduated", "join": "joined", "leave": "left", "pass": "passed",
    "recover": "recovered", "renew": "renewed", "repay": "", "respond": "responded", "sign up": "signed up",
    "start": "started", "stay": "stayed", "subscribe": "subscribed", "survive": "survived", "vote": "voted",
    "win": "won",
}  # fmt: skip
"""Verbs for what a row does. A past tense is left out where it more often says what is done to the row."""
EVENTS = _words(
    "accepted admitted approved canceled cancelled declined delayed denied granted hired promoted "
    "readmitted refused rejected repaid returned sold"
)
"""What will be done to a row, as opposed to a state that it is in."""

DURATIONS = _words("delay distance duration history length stay tenure term time wait")
SIZES = _words("amount area depth diameter height mass perimeter population radius size thickness width")
SUBSTANCES = _words("acid alcohol ash calcium glucose insulin magnesium potassium sodium")
TIME_UNITS = _words("days hours minutes months seconds weeks years")
CODES = _words("arm category class code ethnicity gender group race region sex status type")
"""A whole number in a column that is called so stands for a category."""
GRADES = _words("average bad excellent fair good high large low medium moderate normal poor small")
NAMED_BY_KIND = _words(
    "account contract cover insurance internet membership plan policy service subscription tariff"
)
"""Nouns that their category can stand before, as in 'a premium plan'."""
PREPOSITIONS = _words("after as at before by during for from in of on over per since to until with")
FUNCTION_WORDS = _words(
    "'s a an and are as at be been but by for from had has have he her his i in is it its me my of on or "
    "our she so that the their them they this to was we were will with you your"
)
