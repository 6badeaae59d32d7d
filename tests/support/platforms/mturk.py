"""MTurk's requester API, and the two pages that a worker's browser meets."""

import html
import json
import re
import secrets
import time
from decimal import Decimal
from urllib.parse import parse_qsl, urlencode
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from tests.support.platforms.server import ContractError, FakePlatform, Reply

ACCESS_KEY = "DUMMYACCESSKEYFORTESTS"
SECRET_KEY = "dummy-secret-key-for-tests"
QUESTION = (
    "{http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas/2006-07-14/ExternalQuestion.xsd}"
)
LOCALE, APPROVAL_RATE, NUMBER_APPROVED = (
    "00000000000000000071",
    "000000000000000000L0",
    "00000000000000000040",
)
DAY = 86_400


def require(condition, message, code="AWS.MechanicalTurk.InvalidParameterValue"):
    if not condition:
        raise ContractError(Reply(400, {"__type": "RequestError", "Message": message, "TurkErrorCode": code}))


def cents(dollars):
    require(re.fullmatch(r"[0-9]+(\.)?[0-9]{0,2}", dollars), f"{dollars} is not a currency amount.")
    return int(Decimal(dollars) * 100)


def with_fee(amount, percent=20):
    return amount + max(1, -(-amount * percent // 100))


def new_id():
    return secrets.token_hex(15).upper()


class FakeMTurk(FakePlatform):
    throttled = Reply(400, {"__type": "ThrottlingException", "message": "Rate exceeded"})
    broken = Reply(503, {"__type": "ServiceFault", "Message": "Service unavailable"})

    def __init__(self):
        super().__init__()
        self.balance = 100_000
        self.hits, self.assignments, self.qualifications, self.tokens = {}, {}, {}, {}
        self.bonuses = []
        # Stands in for DNS and TLS: the frame loads an https origin from this loopback address instead.
        self.hosts = {}

    def route(self, request):
        if request.path == "/worker":
            return "worker page", lambda: self.worker_page(**request.query)
        if (request.method, request.path) == ("POST", "/mturk/externalSubmit"):
            return "externalSubmit", lambda: self.external_submit(dict(parse_qsl(request.body.decode())))
        signature = request.headers.get("Authorization", "")
        if not re.match(
            f"AWS4-HMAC-SHA256 Credential={ACCESS_KEY}/\\d+/us-east-1/mturk-requester/", signature
        ):
            message = f"The security token is invalid: {signature}"
            raise ContractError(Reply(400, {"__type": "UnrecognizedClientException", "message": message}))
        operation = request.headers["X-Amz-Target"].rpartition(".")[2]
        return operation, lambda: getattr(self, operation)(**json.loads(request.body))

    # What workers do

    def entry_url(self, hit_id, assignment_id=None):
        parameters = {"assignmentId": assignment_id or "ASSIGNMENT_ID_NOT_AVAILABLE", "hitId": hit_id}
        if assignment_id:
            parameters |= {
                "workerId": self.assignments[assignment_id]["WorkerId"],
                "turkSubmitTo": self.origin,
            }
        url = self.hits[hit_id]["url"]
        for public, loopback in self.hosts.items():
            url = url.replace(public, loopback)
        return f"{url}{'&' if '?' in url else '?'}{urlencode(parameters)}"

    def open_hits(self):
        return [
            hit_id
            for hit_id, hit in self.hits.items()
            if hit["Expiration"] > time.time() and len(self._taken(hit_id)) < hit["MaxAssignments"]
        ]

    def qualifies(self, worker_id, hit_id, country="US", approval_rate=100, approved=1000):
        for rule in self.hits[hit_id]["QualificationRequirements"]:
            kind = rule["QualificationTypeId"]
            if rule["Comparator"] == "DoesNotExist":
                met = worker_id not in self.qualifications[kind]["workers"]
            elif kind == LOCALE:
                met = {"Country": country} in rule["LocaleValues"]
            else:
                met = {APPROVAL_RATE: approval_rate, NUMBER_APPROVED: approved}[kind] >= rule[
                    "IntegerValues"
                ][0]
            if not met:
                return False
        return True

    def accept(self, worker_id, hit_id=None, assignment_id=None):
        with self.lock:
            hit_id = hit_id or self.open_hits()[0]
            assert hit_id in self.open_hits(), "no assignment is on offer"
            assert self.qualifies(worker_id, hit_id), "the worker is not qualified"
            assert worker_id not in [taken["WorkerId"] for taken in self._taken(hit_id)]
            assignment_id = assignment_id or new_id()
            self.assignments[assignment_id] = {
                "AssignmentId": assignment_id,
                "WorkerId": worker_id,
                "HITId": hit_id,
            }
            return assignment_id

    def give_back(self, assignment_id):
        assert "AssignmentStatus" not in self.assignments.pop(assignment_id)

    def external_submit(self, fields):
        assignment = self.assignments.get(fields.pop("assignmentId", None))
        fields.pop("hitId", None)
        if not assignment or "AssignmentStatus" in assignment or not fields:
            return Reply(400, "<h1>There was a problem submitting your results.</h1>", "text/html")
        answers = "".join(
            f"<Answer><QuestionIdentifier>{escape(name)}</QuestionIdentifier>"
            f"<FreeText>{escape(value)}</FreeText></Answer>"
            for name, value in fields.items()
        )
        assignment.update(
            AssignmentStatus="Submitted",
            SubmitTime=time.time(),
            Answer=f"<QuestionFormAnswers>{answers}</QuestionFormAnswers>",
        )
        return Reply(200, "<h1>HIT submitted</h1>", "text/html")

    def worker_page(self, hit, assignment=None):
        frame = (
            f'<iframe src="{html.escape(self.entry_url(hit, assignment))}" width="1240" height="800" '
            'sandbox="allow-scripts allow-forms allow-same-origin"></iframe>'
        )
        return Reply(200, f"<!doctype html><title>Worker</title>{frame}", "text/html")

    # The requester's API

    def GetAccountBalance(self):
        return {"AvailableBalance": f"{Decimal(self.balance) / 100:.2f}"}

    def CreateHIT(self, *, Title, Description, Reward, Question, MaxAssignments, Keywords, **hit):
        require(
            len(Title) <= 128 and len(Description) <= 2000 and len(Keywords) <= 1000, "A text is too long."
        )
        for name in ("LifetimeInSeconds", "AssignmentDurationInSeconds"):
            require(30 <= hit[name] <= 365 * DAY, f"{name} is out of range.")
        require(0 <= hit.get("AutoApprovalDelayInSeconds", 0) <= 30 * DAY, "The delay is out of range.")
        require(
            MaxAssignments >= 1 and len(hit.get("RequesterAnnotation", "")) <= 255, "A value is out of range."
        )
        question = ElementTree.fromstring(Question)
        require(
            [part.tag for part in question] == [f"{QUESTION}ExternalURL", f"{QUESTION}FrameHeight"],
            "Bad XML.",
        )
        require(question[0].text.startswith("https://"), "The ExternalURL must use HTTPS.")
        rules = hit.setdefault("QualificationRequirements", [])
        require(len(rules) <= 10, "Too many qualification requirements.")
        for rule in rules:
            known = {LOCALE, APPROVAL_RATE, NUMBER_APPROVED, *self.qualifications}
            require(rule["QualificationTypeId"] in known, "No such qualification type.")
            require(len(rule.get("LocaleValues", [])) <= 30, "Too many locales.")
            require(
                ("IntegerValues" in rule) == ("Than" in rule["Comparator"]),
                "Values do not fit the comparator.",
            )
        earlier = self._earlier_use(hit.get("UniqueRequestToken"))
        require(
            not earlier, f'The HIT with ID "{earlier}" already exists.', "AWS.MechanicalTurk.HitAlreadyExists"
        )
        each = with_fee(cents(Reward), 40 if MaxAssignments >= 10 else 20)
        self._charge(each * MaxAssignments)
        hit_id = new_id()
        self.tokens[hit.get("UniqueRequestToken")] = (hit_id, time.time())
        self.hits[hit_id] = hit | {
            "HITId": hit_id,
            "Title": Title,
            "Reward": Reward,
            "MaxAssignments": MaxAssignments,
            "Expiration": time.time() + hit["LifetimeInSeconds"],
            "url": question[0].text,
            "each": each,
        }
        return {"HIT": self.hits[hit_id]}

    def GetHIT(self, HITId):
        require(HITId in self.hits, f"Hit {HITId} does not exist.", "AWS.MechanicalTurk.HITDoesNotExist")
        return {"HIT": self.hits[HITId]}

    def ListHITs(self, **paging):
        return self._page("HITs", list(self.hits.values()), **paging)

    def CreateAdditionalAssignmentsForHIT(
        self, HITId, NumberOfAdditionalAssignments, UniqueRequestToken=None
    ):
        hit = self.GetHIT(HITId)["HIT"]
        self._refuse_repeat(UniqueRequestToken)
        total = hit["MaxAssignments"] + NumberOfAdditionalAssignments
        require(NumberOfAdditionalAssignments > 0, "The number of assignments must be positive.")
        code = "AWS.MechanicalTurk.InvalidMaximumAssignmentsIncrease"
        require(hit["MaxAssignments"] >= 10 or total < 10, "This HIT cannot have 10 assignments.", code)
        self._charge(hit["each"] * NumberOfAdditionalAssignments)
        self.tokens[UniqueRequestToken] = (HITId, time.time())
        hit["MaxAssignments"] = total
        return {}

    def UpdateExpirationForHIT(self, HITId, ExpireAt):
        self.GetHIT(HITId)["HIT"]["Expiration"] = ExpireAt
        return {}

    def ListAssignmentsForHIT(self, HITId, **paging):
        self.GetHIT(HITId)
        return self._page(
            "Assignments", [row for row in self._taken(HITId) if "AssignmentStatus" in row], **paging
        )

    def GetAssignment(self, AssignmentId):
        assignment = self.assignments.get(AssignmentId, {})
        require("AssignmentStatus" in assignment, f"Assignment {AssignmentId} does not exist.")
        return {"Assignment": assignment}

    def ApproveAssignment(self, AssignmentId, OverrideRejection=False, RequesterFeedback=""):
        assignment = self.GetAssignment(AssignmentId)["Assignment"]
        hit = self.hits[assignment["HITId"]]
        if OverrideRejection and assignment["AssignmentStatus"] == "Rejected":
            require(
                time.time() - assignment["SubmitTime"] <= 30 * DAY, "The rejection is too old to override."
            )
            self._charge(hit["each"])
        else:
            require(
                assignment["AssignmentStatus"] == "Submitted", "This operation needs the status Submitted."
            )
        assignment["AssignmentStatus"] = "Approved"
        self.paid[assignment["WorkerId"]].append(("reward", cents(hit["Reward"])))
        return {}

    def RejectAssignment(self, AssignmentId, RequesterFeedback):
        assignment = self.GetAssignment(AssignmentId)["Assignment"]
        require(
            re.fullmatch(r"[^\x00-\x08\x0b\x0c\x0e-\x1f]{1,1024}", RequesterFeedback), "Invalid feedback."
        )
        require(assignment["AssignmentStatus"] == "Submitted", "This operation needs the status Submitted.")
        assignment.update(AssignmentStatus="Rejected", RequesterFeedback=RequesterFeedback)
        self.balance += self.hits[assignment["HITId"]]["each"]
        return {}

    def SendBonus(self, WorkerId, AssignmentId, BonusAmount, Reason, UniqueRequestToken=None):
        require(
            self.GetAssignment(AssignmentId)["Assignment"]["WorkerId"] == WorkerId, "Not this worker's work."
        )
        require(Reason and cents(BonusAmount) > 0, "A bonus needs an amount and a reason.")
        self._refuse_repeat(UniqueRequestToken)
        self._charge(with_fee(cents(BonusAmount)))
        self.tokens[UniqueRequestToken] = (AssignmentId, time.time())
        self.bonuses.append({"AssignmentId": AssignmentId, "BonusAmount": BonusAmount, "Reason": Reason})
        self.paid[WorkerId].append(("bonus", cents(BonusAmount)))
        return {}

    def ListBonusPayments(self, AssignmentId, **paging):
        return self._page(
            "BonusPayments", [b for b in self.bonuses if b["AssignmentId"] == AssignmentId], **paging
        )

    def CreateQualificationType(self, Name, Description, QualificationTypeStatus):
        taken = Name in [kind["Name"] for kind in self.qualifications.values()]
        require(not taken, "You have already created a QualificationType with this name.")
        kind = {"QualificationTypeId": new_id(), "Name": Name, "workers": []}
        self.qualifications[kind["QualificationTypeId"]] = kind
        return {"QualificationType": kind}

    def ListQualificationTypes(self, Query, MustBeRequestable, MustBeOwnedByCaller, **paging):
        kinds = [kind for kind in self.qualifications.values() if Query in kind["Name"]]
        return self._page("QualificationTypes", kinds, **paging)

    def AssociateQualificationWithWorker(
        self, QualificationTypeId, WorkerId, IntegerValue, SendNotification=True
    ):
        require(re.fullmatch("A[A-Z0-9]{1,63}", WorkerId), "Invalid worker id.")
        self.calls["e-mail to a worker"] += SendNotification
        self.qualifications[QualificationTypeId]["workers"].append(WorkerId)
        return {}

    def ListWorkersWithQualificationType(self, QualificationTypeId, **paging):
        holders = [{"WorkerId": worker} for worker in self.qualifications[QualificationTypeId]["workers"]]
        return self._page("Qualifications", holders, **paging)

    def _taken(self, hit_id):
        return [assignment for assignment in self.assignments.values() if assignment["HITId"] == hit_id]

    def _charge(self, amount):
        require(
            amount <= self.balance,
            "Your account has insufficient funds.",
            "AWS.MechanicalTurk.InsufficientFunds",
        )
        self.balance -= amount

    def _earlier_use(self, token):
        require(token is None or 1 <= len(token) <= 64, "The token must have 1 to 64 characters.")
        result, used_at = self.tokens.get(token, (None, 0))
        return result if token and time.time() - used_at < DAY else None

    def _refuse_repeat(self, token):
        require(not self._earlier_use(token), f"The idempotency token {token} has already been processed.")

    def _page(self, key, rows, MaxResults=10, NextToken="0"):
        require(1 <= MaxResults <= 100, "MaxResults must be between 1 and 100.")
        end = int(NextToken) + MaxResults
        page = rows[int(NextToken) : end]
        return {key: page, "NumResults": len(page)} | ({"NextToken": str(end)} if end < len(rows) else {})
