"""An op that runs in phi_sim, as a subject, with the checks that look inside phi_sim."""
