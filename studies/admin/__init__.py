from django.contrib import admin

from studies.admin import audit, corpora, jobs, researchers, setup_pages, studies  # noqa: F401

admin.site.site_header = admin.site.site_title = "Explainee"
admin.site.index_title = "Start"
admin.site.site_url = None
admin.site.enable_nav_sidebar = False
