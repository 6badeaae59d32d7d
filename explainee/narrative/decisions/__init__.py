"""The decision study: do justifications help people to decide well?"""

CONDITIONS = {
    "prediction": "Prediction only",
    "graphic": "Graphic",
    "text": "Text",
    "both": "Text and graphic",
}
