"""What theory predicts for a task and a class of models, and on what evidence."""
