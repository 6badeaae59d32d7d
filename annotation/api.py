"""The participant's REST API."""

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field, ValidationError
from rest_framework.exceptions import NotFound, ParseError, Throttled
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.models import Reply
from annotation.services import answers, tokens
from explainee.files.documents import first_problem
from studies import limits
from studies.negotiation import AnyAccept

LONGEST_TIME_MS = 2**31 - 1


class Answer(BaseModel, strict=True):
    position: int = Field(ge=0)
    answer: dict[str, str | int | float | list[str] | None]
    time_ms: int = Field(
        ge=0, le=LONGEST_TIME_MS, description="Stored as at most the time since the previous answer arrived."
    )
    comment: str = Field("", max_length=limits.MAX_COMMENT_CHARACTERS)
    away_ms: int = Field(0, ge=0, le=LONGEST_TIME_MS)
    automated: bool = False


class NextTrial(BaseModel):
    position: int | None = Field(description="Null when no trial is left, or instructions come first.")
    html: str


class Answers(APIView):
    # The token in the address is the only credential, so there is no cookie for a forged request to use.
    authentication_classes = ()
    permission_classes = ()
    throttle_classes = ()
    content_negotiation_class = AnyAccept

    @extend_schema(responses=NextTrial, tags=["participation"], summary="The participant's next trial")
    def get(self, request: Request, token: str) -> Response:
        return _reply(answers.next_step(_pseudonym(token)))

    @extend_schema(
        request=Answer,
        responses={200: NextTrial, 409: NextTrial},
        tags=["participation"],
        summary="Store an answer. Repeating it changes nothing; skipping a trial gives 409.",
    )
    def post(self, request: Request, token: str) -> Response:
        pseudonym = _pseudonym(token)
        try:
            answer = Answer.model_validate_json(request.body)
        except ValidationError as error:
            raise ParseError(first_problem(error)) from error
        answer.comment = answers.clean_comment(answer.comment)
        reply = Reply(**answer.model_dump())
        try:
            return _reply(answers.store(pseudonym, reply))
        except answers.OutOfTurn:
            return _reply(answers.next_step(pseudonym), status=409)


def _pseudonym(token: str) -> str:
    if (pseudonym := tokens.pseudonym_in(token)) is None:
        raise NotFound
    if limits.over_rate(f"participant:{pseudonym}", limits.REQUESTS_PER_PARTICIPANT):
        raise Throttled(limits.seconds_until_next_count())
    return pseudonym


def _reply(step: answers.Step, status: int = 200) -> Response:
    return Response(vars(step), status=status, headers={"Cache-Control": "no-store"})
