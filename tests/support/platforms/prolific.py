"""Prolific's researcher API, and the page to which participants return."""

import json
import math
import re
import secrets
from datetime import UTC, datetime
from decimal import Decimal

from tests.support.platforms.server import ContractError, FakePlatform, Reply

TOKEN = "dummy-prolific-token-for-tests"
WORKSPACE = "0123456789abcdef01234567"
# The account's first project, which is the default, belongs to another workspace.
PROJECTS = {"firstproject": "anotherworkspace", "ourproject": WORKSPACE}
CATALOGUE = {
    "current-country-of-residence": {
        "choices": {"0": "United Kingdom", "1": "United States", "3": "Germany"}
    },
    "fluent-languages": {"choices": {"19": "English", "28": "German"}},
    "age": {},
    "approval_rate": {},
    "approval_numbers": {},
    "previous_studies_blocklist": {},
    "custom_blocklist": {},
}
REQUIRED = (
    "name description external_study_url prolific_id_option total_available_places "
    "estimated_completion_time reward completion_codes"
)
CODE_TYPES = "COMPLETED FAILED_ATTENTION_CHECK INCOMPATIBLE_DEVICE NO_CONSENT OTHER SCREENED_OUT"
CATEGORIES = (
    "TOO_QUICKLY TOO_SLOWLY FAILED_INSTRUCTIONS FAILED_CHECK LOW_EFFORT NO_CODE BAD_CODE NO_DATA OTHER"
)
HOLDS_A_PLACE = ("RESERVED", "ACTIVE", "AWAITING REVIEW", "APPROVED")
ROUTES = {
    r"GET workspaces/(\w+)/balance/": "get_balance",
    r"GET workspaces/(\w+)/projects/": "list_projects",
    r"GET projects/(\w+)/": "get_project",
    r"DELETE studies/(\w+)/": "delete_study",
    r"POST study-cost-calculator/": "calculate_cost",
    r"GET filters/": "list_filters",
    r"POST studies/": "create_study",
    r"GET studies/": "list_studies",
    r"GET studies/(\w+)/": "get_study",
    r"PATCH studies/(\w+)/": "update_study",
    r"POST studies/(\w+)/transition/": "transition_study",
    r"GET submissions/": "list_submissions",
    r"GET submissions/(\w+)/": "get_submission",
    r"POST submissions/(\w+)/transition/": "transition_submission",
    r"POST submissions/(\w+)/request-return/": "request_return",
    r"POST submissions/bonus-payments/": "set_up_bonuses",
    r"POST bulk-bonus-payments/(\w+)/pay/": "pay_bonuses",
}


def failure(status, detail):
    return Reply(
        status, {"error": {"status": status, "error_code": 140007, "title": "Error", "detail": detail}}
    )


def require(condition, detail, status=400):
    if not condition:
        raise ContractError(failure(status, detail))


def with_fee(amount):
    """The academic fee of a third."""
    return amount + math.ceil(amount / 3)


def new_id():
    return secrets.token_hex(12)


class FakeProlific(FakePlatform):
    throttled = failure(429, "Request was throttled.")
    broken = Reply(502, "<h1>Bad gateway</h1>", "text/html")

    def __init__(self):
        super().__init__()
        self.endpoint = f"{self.origin}/api/v1/"
        self.balance, self.currency = 100_000, "GBP"
        self.catalogue = dict(CATALOGUE)
        self.studies, self.submissions, self.batches = {}, {}, {}
        self.messages = []
        self.slow_bonuses = False  # if set, accepted bonuses arrive at catch_up()
        self.allows_unreject = self.pays_screen_outs = True
        self.links_past_the_end = False

    def route(self, request):
        if request.path == "/submissions/complete":
            return "completion page", lambda: Reply(200, "<h1>Back on Prolific</h1>", "text/html")
        given = request.headers.get("Authorization")
        require(given == f"Token {TOKEN}", f"Invalid credentials: {given}", 401)
        for pattern, name in ROUTES.items():
            if match := re.fullmatch(pattern, f"{request.method} {request.path.removeprefix('/api/v1/')}"):
                arguments = request.query | json.loads(request.body or "{}")
                return name, lambda: getattr(self, name)(*match.groups(), **arguments)  # noqa: B023
        raise ContractError(failure(404, "Not found."))

    # What participants do

    def free_places(self, study_id):
        taken = [row for row in self._of(study_id) if row["status"] in HOLDS_A_PLACE]
        return self.studies[study_id]["total_available_places"] - len(taken)

    def places_on_offer(self, study_id):
        """How many people could start at this moment."""
        study = self.get_study(study_id)
        free = self.free_places(study_id) if study["status"] == "ACTIVE" else 0
        most = study.get("submissions_config", {}).get("max_concurrent_submissions", -1)
        working = sum(row["status"] == "ACTIVE" for row in self._of(study_id))
        return max(0, free if most == -1 else min(free, most - working))

    def eligible(self, participant, study_id):
        chosen = {
            rule["filter_id"]: rule.get("selected_values") for rule in self.studies[study_id]["filters"]
        }
        earlier = [study_id, *chosen.get("previous_studies_blocklist", [])]
        barred = [row["participant"] for study in earlier for row in self._of(study)]
        return participant not in barred + chosen.get("custom_blocklist", [])

    def start(self, participant, study_id):
        with self.lock:
            assert self.get_study(study_id)["status"] == "ACTIVE", "the study is not on offer"
            assert self.places_on_offer(study_id) > 0, "the study is full"
            assert self.eligible(participant, study_id), "the participant is not eligible"
            row = {"id": new_id(), "participant": participant, "study_id": study_id, "status": "ACTIVE"}
            row |= {
                "completed_at": None,
                "entered_code": None,
                "return_requested": None,
                "bonus_payments": [],
            }
            self.submissions[row["id"]] = row
            return row["id"]

    def entry_url(self, submission_id):
        row = self.submissions[submission_id]
        url = self.studies[row["study_id"]]["external_study_url"]
        for name, key in {"PROLIFIC_PID": "participant", "STUDY_ID": "study_id", "SESSION_ID": "id"}.items():
            url = url.replace("{{%" + name + "%}}", row[key])
        return url

    def complete(self, submission_id, code):
        with self.lock:
            row = self.submissions[submission_id]
            study = self.studies[row["study_id"]]
            row.update(
                status="AWAITING REVIEW", entered_code=code, completed_at=datetime.now(UTC).isoformat()
            )
            actions = [
                a for known in study["completion_codes"] if known["code"] == code for a in known["actions"]
            ]
            if actions and actions[0]["action"] == "REQUEST_RETURN":
                self.request_return(submission_id, [actions[0]["return_reason"]])
            # The spec says that slots limit what is paid. Work beyond them is left for review here.
            if actions and actions[0]["action"] == "FIXED_SCREEN_OUT_PAYMENT" and self._has_slots(study):
                row["status"] = "SCREENED OUT"
                self.paid[row["participant"]].append(("reward", actions[0]["fixed_screen_out_reward"]))
                if not self._has_slots(study) and study["status"] == "ACTIVE":
                    study["status"] = "PAUSED"
            working = any(other["status"] == "ACTIVE" for other in self._of(study["id"]))
            if not working and self.free_places(study["id"]) == 0:
                study.update(status="AWAITING REVIEW", filled=True)

    def release(self, submission_id, status="RETURNED"):
        """A return, a time-out or a rejection frees the place, and pauses a study that had filled up."""
        row = self.submissions[submission_id]
        row["status"] = status
        if self.studies[row["study_id"]].pop("filled", False):
            self.studies[row["study_id"]]["status"] = "PAUSED"

    # What a researcher can do only on the website

    def approve_on_website(self, submission_id):
        """Unlike the API, it also takes work that has timed out."""
        if self.submissions[submission_id]["status"] == "TIMED-OUT":
            self.submissions[submission_id]["status"] = "AWAITING REVIEW"
        self.transition_submission(submission_id, "APPROVE")

    # The researcher's API

    def list_projects(self, workspace):
        return {"results": [{"id": project} for project, home in PROJECTS.items() if home == workspace]}

    def get_project(self, project):
        require(project in PROJECTS, "Not found.", 404)
        return {"id": project, "workspace": PROJECTS[project]}

    def delete_study(self, study_id):
        require(self.get_study(study_id)["status"] == "UNPUBLISHED", "Only a draft can be deleted.")
        del self.studies[study_id]
        return Reply(200, "", "text/plain")

    def get_balance(self, workspace):
        require(workspace == WORKSPACE, "Not found.", 404)
        return {
            "currency_code": self.currency,
            "available_balance": self.balance,
            "total_balance": self.balance,
        }

    def calculate_cost(self, reward, total_available_places):
        return {"total_cost": float(with_fee(reward) * total_available_places)}

    def list_filters(self, workspace_id):
        return {"results": [{"filter_id": name, **entry} for name, entry in self.catalogue.items()]}

    def create_study(self, **study):
        missing = {name: ["This field is required."] for name in REQUIRED.split() if not study.get(name)}
        require(not missing, missing)
        require(isinstance(study["reward"], int), {"reward": ["A valid integer is required."]})
        minutes = study["estimated_completion_time"]
        least = 2 + 2 * minutes + 2 * math.sqrt(minutes)
        require(study.get("maximum_allowed_time", least) >= least, {"maximum_allowed_time": ["Too short."]})
        tags = set(re.findall(r"</?(\w+)", study["description"]))
        require(
            tags <= {"b", "i", "em", "strong", "s", "u", "h1", "h2", "ol", "ul", "li", "p"},
            "Unsupported HTML.",
        )
        codes = study["completion_codes"]
        require(len({code["code"] for code in codes}) == len(codes), "Completion codes must be unique.")
        for code in codes:
            require(code["code_type"] in CODE_TYPES.split(), "Unknown code type.")
            for action in code["actions"]:
                require(
                    action["action"] != "REQUEST_RETURN" or action.get("return_reason"), "No return reason."
                )
                if action["action"] == "FIXED_SCREEN_OUT_PAYMENT":
                    require(self.pays_screen_outs, "Custom screening is not enabled for this workspace.")
                    require(
                        action["slots"] > 0 < action["fixed_screen_out_reward"] < study["reward"],
                        "Invalid pay.",
                    )
        study.setdefault("project", next(iter(PROJECTS)))
        for rule in study.setdefault("filters", []):
            require(rule["filter_id"] in self.catalogue, "Unknown filter.")
            if choices := self.catalogue[rule["filter_id"]].get("choices"):
                require(set(rule["selected_values"]) <= set(choices), "Unknown choice.")
        study |= {"id": new_id(), "status": "UNPUBLISHED"}
        self.studies[study["id"]] = study
        return Reply(201, dict(study))

    def list_studies(self, **paging):
        return self._page(list(self.studies.values()), **paging)

    def get_study(self, study_id):
        require(study_id in self.studies, "Not found.", 404)
        study = self.studies[study_id]
        if study["status"] == "PUBLISHING":
            study["status"] = "ACTIVE"
        return study

    def update_study(
        self, study_id, total_available_places=None, completion_codes=(), submissions_config=None
    ):
        study = self.get_study(study_id)
        for code in completion_codes:
            (change,), payment = code["actions"], self._screen_out_payment(study, code["code"])
            require(payment and change["action"] == payment["action"], "Only slots can be changed.")
            require(change["slots"] >= payment["slots"], "Slots can only be increased.")
            self._charge(with_fee(payment["fixed_screen_out_reward"]) * (change["slots"] - payment["slots"]))
            payment["slots"] = change["slots"]
        if submissions_config:
            most = submissions_config["max_concurrent_submissions"]
            require(most == -1 or most > 0, {"max_concurrent_submissions": ["Must be positive, or -1."]})
            study["submissions_config"] = submissions_config
        if total_available_places is None:
            return study
        added = total_available_places - study["total_available_places"]
        require(added >= 0, {"total_available_places": ["Places can only be increased."]})
        if study["status"] != "UNPUBLISHED":
            self._charge(with_fee(study["reward"]) * added)
        study["total_available_places"] = total_available_places
        if added and study["status"] in ("AWAITING REVIEW", "COMPLETED"):
            study.update(status="ACTIVE", filled=False)
        return study

    def transition_study(self, study_id, action):
        study = self.get_study(study_id)
        before, after = {
            "PUBLISH": (["UNPUBLISHED"], "PUBLISHING"),
            "PAUSE": (["ACTIVE"], "PAUSED"),
            "START": (["PAUSED"], "ACTIVE"),
            "STOP": (["ACTIVE", "PAUSED"], "AWAITING REVIEW"),
        }[action]
        require(study["status"] in before, f"Cannot {action} a study that is {study['status']}.")
        require(action != "START" or self._has_slots(study), "Increase the screen-out slots first.")
        if action == "PUBLISH":
            self._charge(with_fee(study["reward"]) * study["total_available_places"])
        study["status"] = after
        return study

    def list_submissions(self, study, ordering="started_at", **paging):
        self.get_study(study)
        rows = [
            {key: row[key] for key in ("id", "status", "completed_at", "return_requested")}
            | {"participant_id": row["participant"], "study_code": row["entered_code"]}
            for row in self._of(study)
        ]
        return self._page(rows, **paging)

    def get_submission(self, submission_id):
        require(submission_id in self.submissions, "Not found.", 404)
        return self.submissions[submission_id]

    def transition_submission(self, submission_id, action, message="", rejection_category=None):
        row = self.get_submission(submission_id)
        if action == "UNREJECT":
            require(self.allows_unreject, "You do not have permission to perform this action.", 403)
            require(row["status"] == "REJECTED", "The submission is not rejected.")
            row["status"] = "AWAITING REVIEW"
        elif row["status"] != {"APPROVE": "APPROVED", "REJECT": "REJECTED"}[action]:
            require(
                row["status"] == "AWAITING REVIEW", f"Cannot {action} a submission that is {row['status']}."
            )
            if action == "APPROVE":
                row["status"] = "APPROVED"
                self.paid[row["participant"]].append(("reward", self.studies[row["study_id"]]["reward"]))
            else:
                require(len(message) >= 100, {"message": ["Ensure this field has at least 100 characters."]})
                require(
                    rejection_category in CATEGORIES.split(), {"rejection_category": ["Not a valid choice."]}
                )
                self.messages.append((row["participant"], rejection_category, message))
                self.release(submission_id, "REJECTED")
        return row

    def request_return(self, submission_id, request_return_reasons):
        row = self.get_submission(submission_id)
        require(row["status"] in ("ACTIVE", "AWAITING REVIEW"), "This submission cannot be returned.")
        row["return_requested"] = datetime.now(UTC).isoformat()
        self.messages.append((row["participant"], "RETURN", *request_return_reasons))
        return row

    def set_up_bonuses(self, study_id, csv_bonuses):
        lines = [line.split(",") for line in csv_bonuses.splitlines()]
        ours = {row[key]: row for row in self._of(study_id) for key in ("id", "participant")}
        require(all(who in ours for who, _ in lines), "An id does not belong to this study.")
        batch = [(ours[who], Decimal(major) * 100) for who, major in lines]
        require(all(amount > 0 and amount % 1 == 0 for _, amount in batch), "Invalid amount.")
        batch_id, amount = new_id(), int(sum(amount for _, amount in batch))
        self.batches[batch_id] = batch
        total = with_fee(amount)
        return Reply(
            201, {"id": batch_id, "amount": amount, "fees": total - amount, "vat": 0, "total_amount": total}
        )

    def pay_bonuses(self, batch_id):
        """Like the real one, this pays again whenever it is asked again."""
        require(batch_id in self.batches, "Not found.", 404)
        self._charge(with_fee(int(sum(amount for _, amount in self.batches[batch_id]))))

        def deliver():
            for row, amount in self.batches[batch_id]:
                row["bonus_payments"].append(int(amount))
                self.paid[row["participant"]].append(("bonus", int(amount)))

        if self.slow_bonuses:
            self._late.append(deliver)
        else:
            deliver()
        return Reply(202, "The request to pay has been received.", "text/plain")

    def _of(self, study_id):
        return [row for row in self.submissions.values() if row["study_id"] == study_id]

    def _screen_out_payment(self, study, code=None):
        codes = [known for known in study["completion_codes"] if code in (None, known["code"])]
        return next((action for known in codes for action in known["actions"] if "slots" in action), None)

    def _has_slots(self, study):
        payment = self._screen_out_payment(study)
        used = sum(row["status"] == "SCREENED OUT" for row in self._of(study["id"]))
        return payment is None or used < payment["slots"]

    def _charge(self, amount):
        require(amount <= self.balance, "You have insufficient funds.")
        self.balance -= amount

    def _page(self, rows, page="1", page_size="20"):
        number, size = int(page), min(int(page_size), 100)
        require(number == 1 or (number - 1) * size < len(rows), "Invalid page.", 404)
        more = number * size < len(rows) or self.links_past_the_end
        links = {"next": {"href": f"{self.endpoint}?page={number + 1}" if more else None}}
        return {"results": rows[(number - 1) * size : number * size], "_links": links}
