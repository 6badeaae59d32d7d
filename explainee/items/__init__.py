"""What a researcher brings to a study: items, their pictures and questionnaires."""
