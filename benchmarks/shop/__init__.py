"""A shop's questions, each judged by the month after the run's last day."""
