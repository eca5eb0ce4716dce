<?xml version="1.0" encoding="UTF-8"?>
<Catch2TestRun name="grid" rng-seed="123747254" xml-format-version="3" catch2-version="3.16.0">
  <TestCase name="small" filename="grid.cpp" line="6">
    <BenchmarkResults name="sum&lt;int>" samples="3" resamples="10" iterations="295" clockResolution="85.6207" estimatedDuration="257535">
      <!-- All values in nano seconds -->
      <mean value="8052.2" lowerBound="272.755" upperBound="23612.9" ci="0.95"/>
      <standardDeviation value="11003.1" lowerBound="0" upperBound="11004.4" ci="0.95"/>
      <outliers variance="0.665427" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
    </BenchmarkResults>
    <BenchmarkResults name="a name that is too long for the first column of the table" samples="3" resamples="10" iterations="14" clockResolution="85.6207" estimatedDuration="274050">
      <!-- All values in nano seconds -->
      <mean value="590.119" lowerBound="576.262" upperBound="614.071" ci="0.95"/>
      <standardDeviation value="17.5524" lowerBound="0" upperBound="19.597" ci="0.95"/>
      <outliers variance="0.222222" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
    </BenchmarkResults>
    <Warning filename="grid.cpp" line="6">
      cold cache
    </Warning>
    <BenchmarkResults name="after a warning" samples="3" resamples="10" iterations="599" clockResolution="85.6207" estimatedDuration="256971">
      <!-- All values in nano seconds -->
      <mean value="144.374" lowerBound="142.437" upperBound="147.87" ci="0.95"/>
      <standardDeviation value="4.2898" lowerBound="2.20513" upperBound="4.94385" ci="0.95"/>
      <outliers variance="0.222222" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
    </BenchmarkResults>
    <OverallResult success="true" skips="0">
      <StdOut>
loaded 3 &lt;tiles>
      </StdOut>
    </OverallResult>
  </TestCase>
  <TestCase name="large" filename="grid.cpp" line="7">
    <Section name="warm" filename="grid.cpp" line="7">
      <BenchmarkResults name="sum&lt;int>" samples="3" resamples="10" iterations="2" clockResolution="85.6207" estimatedDuration="359598">
        <!-- All values in nano seconds -->
        <mean value="2856.17" lowerBound="2702" upperBound="2980.67" ci="0.95"/>
        <standardDeviation value="187.441" lowerBound="20.9775" upperBound="197.047" ci="0.95"/>
        <outliers variance="0.222222" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
      </BenchmarkResults>
      <OverallResults successes="0" failures="0" expectedFailures="0" skipped="false"/>
    </Section>
    <Section name="checked" filename="grid.cpp" line="7">
      <BenchmarkResults name="scan" samples="3" resamples="10" iterations="146" clockResolution="85.6207" estimatedDuration="257982">
        <!-- All values in nano seconds -->
        <mean value="32.2466" lowerBound="30.4041" upperBound="34.0548" ci="0.95"/>
        <standardDeviation value="2.53334" lowerBound="0.048432" upperBound="2.55721" ci="0.95"/>
        <outliers variance="0.239569" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
      </BenchmarkResults>
      <Expression success="false" type="CHECK" filename="grid.cpp" line="7">
        <Original>
          spin(2)==4096
        </Original>
        <Expanded>
          1 == 4096 (0x1000)
        </Expanded>
      </Expression>
      <OverallResults successes="0" failures="1" expectedFailures="0" skipped="false"/>
    </Section>
    <OverallResult success="false" skips="0"/>
  </TestCase>
  <TestCase name="device" filename="grid.cpp" line="8">
    <BenchmarkResults name="broken">
      <failed message="no device"/>
    </BenchmarkResults>
    <Exception filename="grid.cpp" line="8">
      no device
    </Exception>
    <OverallResult success="false" skips="0"/>
  </TestCase>
  <TestCase name="setup" filename="grid.cpp" line="9">
    <Expression success="false" type="REQUIRE" filename="grid.cpp" line="9">
      <Original>
        spin(2)==7
      </Original>
      <Expanded>
        1 == 7
      </Expanded>
    </Expression>
    <OverallResult success="false" skips="0"/>
  </TestCase>
  <TestCase name="gpu" filename="grid.cpp" line="10">
    <Skip filename="grid.cpp" line="10">
      no GPU
    </Skip>
    <OverallResult success="true" skips="1"/>
  </TestCase>
  <TestCase name="known" tags="[!mayfail]" filename="grid.cpp" line="11">
    <BenchmarkResults name="tolerated" samples="3" resamples="10" iterations="139" clockResolution="85.6207" estimatedDuration="258123">
      <!-- All values in nano seconds -->
      <mean value="61.1823" lowerBound="59.9065" upperBound="61.1823" ci="0.95"/>
      <standardDeviation value="1.84627" lowerBound="0.0813936" upperBound="1.88562" ci="0.95"/>
      <outliers variance="0.222222" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
    </BenchmarkResults>
    <Expression success="false" type="CHECK" filename="grid.cpp" line="11">
      <Original>
        spin(2)==3
      </Original>
      <Expanded>
        1 == 3
      </Expanded>
    </Expression>
    <OverallResult success="true" skips="0"/>
  </TestCase>
  <OverallResults successes="0" failures="3" expectedFailures="1" skips="1"/>
  <OverallResultsCases successes="1" failures="3" expectedFailures="1" skips="1"/>
</Catch2TestRun>
