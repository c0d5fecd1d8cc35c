// A version in which nothing works.
throw new Error("This build is broken.");
