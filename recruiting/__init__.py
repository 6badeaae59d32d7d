"""Opening a study to people, and paying them. Its tables are in `studies.models`, where backups find them."""
