from rest_framework import serializers

from annotation.services import rehearsal
from explainee.perception.exclusions import MAX_SECONDS
from recruiting.admin.recruiting_form import RecruitingForm
from studies.limits import MAX_ITEMS, MAX_PLACES
from studies.models import Job, Recruitment, Study
from studies.models.study import is_language_code


class StudySerializer(serializers.ModelSerializer):
    link = serializers.URLField(read_only=True)
    conditions = serializers.ListField(
        source="condition_labels", child=serializers.CharField(), read_only=True
    )

    class Meta:
        model = Study
        fields = read_only_fields = (
            *("id", "title", "state", "simulated", "template", "kind", "language", "text_language"),
            *("places", "conditions", "within_subjects", "link", "created_at", "launched_at"),
        )


class NewStudySerializer(serializers.Serializer):
    template = serializers.CharField()
    title = serializers.CharField(max_length=120, required=False)
    places = serializers.IntegerField(min_value=1, max_value=MAX_PLACES, required=False)
    language = serializers.CharField(
        max_length=20, validators=[is_language_code], required=False, help_text="Of what participants read."
    )
    sample_material = serializers.BooleanField(
        default=False, help_text="Use the material that ships with Explainee."
    )


class FileQuerySerializer(serializers.Serializer):
    encoding = serializers.CharField(
        max_length=40, default="", help_text="Such as cp1250. By default a guess."
    )


class ItemsQuerySerializer(FileQuerySerializer):
    name = serializers.CharField(
        max_length=200, default="items.jsonl", help_text="The file's name, with its ending."
    )
    stage = serializers.CharField(max_length=200, default="", help_text="Replace only this stage's items.")
    add = serializers.BooleanField(
        default=False, help_text="Add the explanations to the items of the same ids."
    )
    replace = serializers.BooleanField(
        default=False, help_text="With add: overwrite explanations of the same names."
    )
    leave_out = serializers.BooleanField(
        default=False,
        help_text="Skip the items whose options cannot be offered, instead of refusing the file.",
    )
    role = serializers.ListField(
        child=serializers.RegexField(r".=\w+$"), default=list, help_text="For a table's column: HEADER=ROLE."
    )
    saliencies = serializers.IntegerField(
        required=False, help_text="The id of a set of saliencies, in place of a file."
    )
    justifications = serializers.IntegerField(
        required=False, help_text="The id of a justified data set, in place of a file."
    )
    count = serializers.IntegerField(
        min_value=1, max_value=MAX_ITEMS, required=False, help_text="How many items to draw from that set."
    )


class QuestionsQuerySerializer(FileQuerySerializer):
    name = serializers.CharField(
        max_length=200, default="questions.csv", help_text="The file's name, with its ending."
    )
    place = serializers.ChoiceField(["end", "block", "check"], default="end")
    heading = serializers.CharField(max_length=1000, default="")


class ClassesSerializer(serializers.Serializer):
    names = serializers.DictField(
        child=serializers.CharField(max_length=200),
        required=False,
        help_text="New names of classes, by their present ones. Classes that get the same name become one.",
    )
    distinct = serializers.BooleanField(
        required=False, help_text="Confirms that classes which look like one under two names are different."
    )
    shown = serializers.DictField(
        child=serializers.BooleanField(),
        required=False,
        help_text="Whether participants see a record's field.",
    )
    typed = serializers.BooleanField(required=False, help_text="Whether people type their answers.")
    headings = serializers.DictField(
        child=serializers.CharField(max_length=200, allow_blank=True),
        required=False,
        help_text="What participants read above the parts of an input, by the heading in your file.",
    )
    side_by_side = serializers.BooleanField(
        required=False, help_text="Whether the parts of an input stand side by side."
    )


class DraftSerializer(serializers.Serializer):
    items = serializers.IntegerField()
    conditions = serializers.ListField(child=serializers.CharField())
    notes = serializers.ListField(child=serializers.CharField(), help_text="What was understood or left out.")
    problems = serializers.ListField(
        child=serializers.CharField(), help_text="What a launch still needs of the design and the material."
    )


class LaunchSerializer(serializers.Serializer):
    confirmed_total = serializers.IntegerField(
        required=False, help_text="Where launching spends money: the total in minor units, as GET gave it."
    )


class LaunchCheckSerializer(serializers.Serializer):
    problems = serializers.ListField(child=serializers.CharField())
    warnings = serializers.ListField(child=serializers.CharField())
    total = serializers.IntegerField(allow_null=True, help_text="The most that it may cost, in minor units.")
    facts = serializers.DictField(child=serializers.CharField())


class RehearsalSerializer(serializers.Serializer):
    participants = serializers.IntegerField(
        min_value=1, max_value=rehearsal.MOST_REHEARSED, required=False, help_text="By default, its places."
    )
    dropout = serializers.FloatField(
        min_value=0, max_value=rehearsal.MOST_DROPOUT, default=rehearsal.USUAL_DROPOUT
    )


class RecruitingSerializer(serializers.ModelSerializer):
    """Amounts are whole minor units. Each route takes the settings that its page in the panel shows."""

    countries = serializers.ListField(child=serializers.CharField(), required=False)
    languages = serializers.ListField(child=serializers.CharField(), required=False)
    pilot = serializers.IntegerField(source="pilot_id", allow_null=True, required=False)
    confirmed = serializers.BooleanField(
        write_only=True, required=False, help_text="Needed to raise the budget after the launch."
    )

    class Meta:
        model = Recruitment
        fields = ("route", *RecruitingForm.Meta.fields, "confirmed")


class ProgressSerializer(serializers.Serializer):
    funnel = serializers.DictField(child=serializers.IntegerField())
    statuses = serializers.DictField(child=serializers.IntegerField())
    exclusions = serializers.DictField(child=serializers.IntegerField())
    flags = serializers.DictField(child=serializers.IntegerField())
    usable_per_order = serializers.DictField(child=serializers.IntegerField())
    ratings = serializers.IntegerField()
    median_minutes = serializers.FloatField(allow_null=True)


class AnalysisSerializer(serializers.Serializer):
    """For any analysis."""

    model_tests = serializers.BooleanField(
        required=False, help_text="Add the mixed model's own tests, whose p-values are too small."
    )
    include_free_text = serializers.BooleanField(
        required=False, help_text="Put comments and typed answers into publication.zip. They can name people."
    )


class EngineSerializer(AnalysisSerializer):
    engine = serializers.ChoiceField(["mgcv", "builtin"], required=False)
    seed = serializers.IntegerField(min_value=0, max_value=2**31 - 1, default=0)


class FitOptionsSerializer(EngineSerializer):
    """For a study's own analysis. Only word rating takes these."""

    model = serializers.ChoiceField(["main", "interactions"], default="main")
    max_word_length = serializers.IntegerField(
        min_value=0, required=False, help_text="By default 19, and no limit for German."
    )
    max_seconds = serializers.FloatField(min_value=0, max_value=10**9, default=MAX_SECONDS)
    neighbours = serializers.BooleanField(default=False)


class ExplorationSerializer(EngineSerializer):
    """Columns of ratings.csv, or a measure as the outcome. The first four default to the export's."""

    outcome = serializers.CharField(required=False)
    participant = serializers.CharField(required=False)
    item = serializers.CharField(required=False, allow_blank=True, help_text="Empty for none.")
    condition = serializers.CharField(required=False, allow_blank=True, help_text="Empty for none.")
    covariates = serializers.ListField(child=serializers.CharField(), required=False, max_length=100)
    family = serializers.ChoiceField(["binary", "ordinal", "continuous"], required=False)
    split = serializers.CharField(required=False, help_text="A column, or model_right.")
    interaction = serializers.ListField(
        child=serializers.CharField(), required=False, min_length=2, max_length=2
    )


class JobSerializer(serializers.ModelSerializer):
    out_of_date = serializers.BooleanField(source="is_out_of_date", read_only=True)
    files = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = read_only_fields = (
            *("id", "kind", "title", "study", "state", "progress", "activity", "error", "result"),
            *("out_of_date", "answers_erased", "files", "created_at", "ended_at"),
        )

    def get_files(self, job: Job) -> list[str]:
        return list(job.files.filter(is_input=False).values_list("name", flat=True))
