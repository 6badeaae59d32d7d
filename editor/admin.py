from editor import class_page, design_page, item_pages, part_pages, preregistration_page  # noqa: F401
