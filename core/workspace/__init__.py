"""What is stored on this computer: files, data sets, samples and the trash."""
