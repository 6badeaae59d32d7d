"""The papers that the paradigms follow, for the methods text."""

SCHUFF = (
    "Schuff, H., Jacovi, A., Adel, H., Goldberg, Y., and Vu, N. T. (2022). Human interpretation of "
    "saliency-based explanation over text. FAccT 2022."
)
BIRAN = (
    "Biran, O., and McKeown, K. (2017). Human-centric justification of machine learning predictions. "
    "IJCAI 2017."
)
HASE = (
    "Hase, P., and Bansal, M. (2020). Evaluating explainable AI: Which algorithmic explanations help users "
    "predict model behavior? ACL 2020."
)
BANSAL = (
    "Bansal, G., Wu, T., Zhou, J., Fok, R., Nushi, B., Kamar, E., Ribeiro, M. T., and Weld, D. S. (2021). "
    "Does the whole exceed its parts? The effect of AI explanations on complementary team performance. CHI "
    "2021."
)
POURSABZI = (
    "Poursabzi-Sangdeh, F., Goldstein, D. G., Hofman, J. M., Wortman Vaughan, J., and Wallach, H. (2021). "
    "Manipulating and measuring model interpretability. CHI 2021."
)
