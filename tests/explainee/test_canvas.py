from explainee.report.canvas import new_chart, styled


def test_the_label_follows_axes_that_make_room_for_a_legend():
    with styled():
        chart, axes = new_chart("chart", "A chart", "Word length", "Effect")
        chart.figure.subplots_adjust(left=0.5, bottom=0.4)
        chart.figure.draw_without_rendering()
    label, plot = axes.xaxis.label.get_window_extent(), axes.get_window_extent()
    assert 0 < plot.y0 - label.y1 < 0.3 * chart.figure.dpi
    assert abs(label.x0 + label.x1 - plot.x0 - plot.x1) < 2
