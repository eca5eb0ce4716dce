<?xml version="1.0" encoding="UTF-8"?>
<Catch2TestRun name="g3" rng-seed="2467099479" xml-format-version="3" catch2-version="3.7.1" filters="[a],[b]">
  <TestCase name="may" tags="[!mayfail][a]" filename="grid.cpp" line="11">
    <BenchmarkResults name="tolerated" samples="3" resamples="100000" iterations="1461" clockResolution="123.508" estimatedDuration="368172">
      <!-- All values in nano seconds -->
      <mean value="86.7157" lowerBound="86.0691" upperBound="87.1773" ci="0.95"/>
      <standardDeviation value="0.568978" lowerBound="0" upperBound="0.652739" ci="0.95"/>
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
  <TestCase name="should" tags="[!shouldfail][a]" filename="grid.cpp" line="12">
    <BenchmarkResults name="expected" samples="3" resamples="100000" iterations="1627" clockResolution="123.508" estimatedDuration="366075">
      <!-- All values in nano seconds -->
      <mean value="81.5591" lowerBound="74.3264" upperBound="88.4143" ci="0.95"/>
      <standardDeviation value="9.43899" lowerBound="0" upperBound="9.69465" ci="0.95"/>
      <outliers variance="0.290127" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
    </BenchmarkResults>
    <Expression success="false" type="REQUIRE" filename="grid.cpp" line="12">
      <Original>
        spin(2)==3
      </Original>
      <Expanded>
        1 == 3
      </Expanded>
    </Expression>
    <OverallResult success="true" skips="0"/>
  </TestCase>
  <TestCase name="bare" tags="[!shouldfail][a]" filename="grid.cpp" line="13">
    <Expression success="false" type="REQUIRE" filename="grid.cpp" line="13">
      <Original>
        spin(2)==3
      </Original>
      <Expanded>
        1 == 3
      </Expanded>
    </Expression>
    <OverallResult success="true" skips="0"/>
  </TestCase>
  <TestCase name="throws" tags="[!mayfail][a]" filename="grid.cpp" line="14">
    <Exception filename="grid.cpp" line="14">
      known
    </Exception>
    <OverallResult success="true" skips="0"/>
  </TestCase>
  <TestCase name="good" tags="[a][g]" filename="grid.cpp" line="15">
    <BenchmarkResults name="fine" samples="3" resamples="100000" iterations="13" clockResolution="123.508" estimatedDuration="388791">
      <!-- All values in nano seconds -->
      <mean value="74.2308" lowerBound="70.1538" upperBound="78.0513" ci="0.95"/>
      <standardDeviation value="5.23115" lowerBound="0" upperBound="5.40302" ci="0.95"/>
      <outliers variance="0.222222" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
    </BenchmarkResults>
    <OverallResult success="true" skips="0"/>
  </TestCase>
  <TestCase name="benchthrows" tags="[!mayfail][b]" filename="grid.cpp" line="16">
    <BenchmarkResults name="known crash">
      <failed message="no device"/>
    </BenchmarkResults>
    <Exception filename="grid.cpp" line="16">
      no device
    </Exception>
    <OverallResult success="true" skips="0"/>
  </TestCase>
  <OverallResults successes="0" failures="0" expectedFailures="5" skips="0"/>
  <OverallResultsCases successes="1" failures="0" expectedFailures="5" skips="0"/>
</Catch2TestRun>
