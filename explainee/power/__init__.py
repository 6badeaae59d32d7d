"""Power by simulation: run the planned study many times, analyse each run, and count the detections."""
