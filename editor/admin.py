from editor import design_page, item_pages, part_pages  # noqa: F401
