"""The ways in which participants reach a study and are paid. Nothing here touches the database."""
