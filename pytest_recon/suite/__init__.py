"""What a user declares: a suite, its fields and graders, its directions and gates."""
