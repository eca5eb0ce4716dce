kernelwatch.receive("kernelwatch/data/f055722acdeb/chunks.js",{"version":2,"chunks":[[[1767270615,1767270615250,"dbc958b1"],3,1,"134d0f340f9a"]],"renames":[["axpy[n=1024]","saxpy[n=1024]"]]});
