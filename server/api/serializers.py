from rest_framework import serializers

from explainee.perception.exclusions import MAX_SECONDS, MAX_WORD_LENGTH
from studies.limits import MAX_PLACES
from studies.models import Job, Study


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
    sample_material = serializers.BooleanField(
        default=False, help_text="Use the material that ships with Explainee."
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


class ProgressSerializer(serializers.Serializer):
    funnel = serializers.DictField(child=serializers.IntegerField())
    statuses = serializers.DictField(child=serializers.IntegerField())
    exclusions = serializers.DictField(child=serializers.IntegerField())
    flags = serializers.DictField(child=serializers.IntegerField())
    usable_per_order = serializers.DictField(child=serializers.IntegerField())
    ratings = serializers.IntegerField()
    median_minutes = serializers.FloatField(allow_null=True)


class FitOptionsSerializer(serializers.Serializer):
    model = serializers.ChoiceField(["main", "interactions"], default="main")
    engine = serializers.ChoiceField(["mgcv", "builtin"], required=False)
    max_word_length = serializers.IntegerField(min_value=0, default=MAX_WORD_LENGTH)
    max_seconds = serializers.FloatField(min_value=0, max_value=10**9, default=MAX_SECONDS)
    neighbours = serializers.BooleanField(default=False)
    seed = serializers.IntegerField(min_value=0, max_value=2**31 - 1, default=0)


class JobSerializer(serializers.ModelSerializer):
    files = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = read_only_fields = (
            *("id", "kind", "title", "study", "state", "progress", "activity", "error", "stale", "result"),
            *("files", "created_at", "ended_at"),
        )

    def get_files(self, job: Job) -> list[str]:
        return list(job.files.filter(is_input=False).values_list("name", flat=True))
