"""The participant's REST API."""

from collections.abc import Callable
from typing import Annotated, TypeVar

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field, ValidationError
from rest_framework.exceptions import NotFound, ParseError, Throttled
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.models import Reply, ReportedEvent
from annotation.services import answers, tokens
from annotation.services.timing import TooEarly
from explainee.files.documents import first_problem
from studies import limits
from studies.limits import LONGEST_TIME_MS
from studies.negotiation import AnyAccept

TOO_EARLY = 425
SomeRequest = TypeVar("SomeRequest", bound=BaseModel)
Events = Annotated[list[ReportedEvent], Field(max_length=2 * limits.MAX_EVENTS_PER_TRIAL)]


class Answer(BaseModel, strict=True):
    position: int = Field(ge=0)
    answer: dict[str, str | int | float | list[str] | None]
    time_ms: int = Field(
        ge=0, le=LONGEST_TIME_MS, description="Stored as at most the time since the previous answer arrived."
    )
    comment: str = Field("", max_length=limits.MAX_COMMENT_CHARACTERS)
    away_ms: int = Field(0, ge=0, le=LONGEST_TIME_MS)
    automated: bool = False
    events: Events = []


class TrialEvents(BaseModel, strict=True):
    position: int = Field(ge=0)
    events: Events


class AdviceRequest(BaseModel, strict=True):
    position: int = Field(ge=0)
    time_ms: int = Field(0, ge=0, le=LONGEST_TIME_MS)


class NextTrial(BaseModel):
    position: int | None = Field(description="Null when no trial is left, or instructions come first.")
    html: str


class ParticipantView(APIView):
    # The token in the address is the only credential, so there is no cookie for a forged request to use.
    authentication_classes = ()
    permission_classes = ()
    throttle_classes = ()
    content_negotiation_class = AnyAccept


class Answers(ParticipantView):
    @extend_schema(responses=NextTrial, tags=["participation"], summary="The participant's next trial")
    def get(self, request: Request, token: str) -> Response:
        return _reply(answers.next_step(_pseudonym(token)))

    @extend_schema(
        request=Answer,
        responses={200: NextTrial, 409: NextTrial, TOO_EARLY: NextTrial},
        tags=["participation"],
        summary="Store an answer. Repeating it changes nothing; skipping a trial gives 409, and a wait 425.",
    )
    def post(self, request: Request, token: str) -> Response:
        pseudonym, answer = _pseudonym(token), _parsed(Answer, request)
        answer.comment = answers.clean_comment(answer.comment)
        return _in_turn(pseudonym, lambda: answers.store(pseudonym, Reply(**vars(answer))))


class Advice(ParticipantView):
    @extend_schema(
        request=AdviceRequest,
        responses={200: NextTrial, 409: NextTrial, TOO_EARLY: NextTrial},
        tags=["participation"],
        summary="The open trial's case with the advice that it held back. Before the wait is over, 425.",
    )
    def post(self, request: Request, token: str) -> Response:
        pseudonym, asked = _pseudonym(token), _parsed(AdviceRequest, request)
        return _in_turn(pseudonym, lambda: answers.advice(pseudonym, asked.position, asked.time_ms))


class EventLog(ParticipantView):
    @extend_schema(
        request=TrialEvents,
        responses={200: None, 409: None},
        tags=["participation"],
        summary="Store events of the open trial or an earlier one. Repeating them changes nothing.",
    )
    def post(self, request: Request, token: str) -> Response:
        pseudonym, reported = _pseudonym(token), _parsed(TrialEvents, request)
        try:
            answers.store_events(pseudonym, reported.position, reported.events)
        except answers.OutOfTurn:
            return Response({}, status=409)
        return Response({})


def _parsed(shape: type[SomeRequest], request: Request) -> SomeRequest:
    try:
        return shape.model_validate_json(request.body)
    except ValidationError as error:
        raise ParseError(first_problem(error)) from error


def _in_turn(pseudonym: str, action: Callable[[], answers.Step]) -> Response:
    """Reply with what the action gives, or else with the trial at which the participant stands."""
    try:
        return _reply(action())
    except answers.OutOfTurn:
        return _reply(answers.next_step(pseudonym), status=409)
    except TooEarly:
        return _reply(answers.next_step(pseudonym), status=TOO_EARLY)


def _pseudonym(token: str) -> str:
    if (pseudonym := tokens.pseudonym_in(token)) is None:
        raise NotFound
    if limits.over_rate(f"participant:{pseudonym}", limits.REQUESTS_PER_PARTICIPANT):
        raise Throttled(limits.seconds_until_next_count())
    return pseudonym


def _reply(step: answers.Step, status: int = 200) -> Response:
    return Response(vars(step), status=status, headers={"Cache-Control": "no-store"})
